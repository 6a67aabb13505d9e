// Decides how an object is to be shown, before anything inside it is printed.

import * as native from 'binding:util';
import defer * as urls from '../../whatwg/url.ts';
import { isInternalLoaded } from '../bootstrap/loader.ts';
import * as kinds from '../util/kinds.ts';
import { lengthOfTypedArray, sizeOfMap, sizeOfSet } from '../util/sizes.ts';
import { typedArrayName } from '../util/types.ts';
import * as contents from './contents.ts';
import { describeError } from './errors.ts';
import { describeClassless, describeFunction, findClass, title } from './naming.ts';
import type { Printer } from './printer.ts';

type Key = string | symbol;

const { getOwnPropertyNames, getOwnPropertySymbols, hasOwn, keys: enumerableKeys } = Object;
const { propertyIsEnumerable } = Object.prototype;
const BOXES = [Number, String, Boolean, BigInt, Symbol];

function keysOf(value: object, withHidden: boolean): Key[] {
  const keys: Key[] = withHidden ? getOwnPropertyNames(value) : enumerableKeys(value);
  if (native.lacksSymbols(value)) return keys;
  const symbols = getOwnPropertySymbols(value);
  for (let index = 0; index < symbols.length; index++) {
    if (withHidden || propertyIsEnumerable.call(value, symbols[index])) keys.push(symbols[index]);
  }
  return keys;
}

/** `Symbol.toStringTag`, unless it repeats the class or will be listed as a property. */
function tagOf(value: object, className: string | null, withHidden: boolean): string {
  let tag: unknown;
  try {
    tag = (value as { [Symbol.toStringTag]?: unknown })[Symbol.toStringTag];
  } catch {
    return '';
  }
  if (typeof tag !== 'string' || tag === className) return '';
  const isListed = withHidden
    ? hasOwn(value, Symbol.toStringTag)
    : propertyIsEnumerable.call(value, Symbol.toStringTag);
  return isListed ? '' : tag;
}

/** A URL gets here only when custom hooks are off, as in an assertion's message. */
function isUrl(value: object): value is { href: string } {
  return isInternalLoaded('whatwg/url') && value instanceof urls.URL;
}

export class Outline {
  readonly className: string | null;
  readonly tag: string;
  /** What stands before the bracket, and alone if there is nothing to list. */
  lead = '';
  open = '{';
  close = '}';
  keys!: Key[];
  contents: contents.Contents | undefined = undefined;
  /** The style of a `lead` that stands alone. */
  style = '';
  kind = kinds.ORDINARY;

  constructor(printer: Printer, value: object, level: number) {
    const maker = findClass(value);
    const className = maker === undefined ? describeClassless(printer, value, level) : String(maker.name);
    const tag = tagOf(value, className, printer.showHidden);
    this.className = className;
    this.tag = tag;
    if (Array.isArray(value)) {
      this.#asList(printer, value, 'Array', value.length, contents.arrayItems);
    } else if (typeof value === 'function') {
      this.keys = keysOf(value, printer.showHidden);
      this.lead = describeFunction(printer, value, className, tag);
      this.style = 'special';
    } else if (maker === Object && !(Symbol.iterator in value)) {
      this.keys = keysOf(value, printer.showHidden);
      if (tag !== '') this.open = `${title(className, tag, 'Object')}{`;
    } else {
      const typedName = typedArrayName(value);
      if (typedName === undefined) this.#byKind(printer, value, native.kindOf(value));
      else this.#asList(printer, value, typedName, lengthOfTypedArray(value), contents.typedArrayItems);
    }
  }

  /** What an object below the depth limit is cut down to. */
  stub(value: object): string {
    const known = this.className === null ? native.constructorName(value) : '';
    const kind = this.kind === kinds.NAMESPACE ? 'Module' : known === '' || known === this.tag ? 'Object' : known;
    const name = title(this.className, this.tag, kind).slice(0, -1);
    return this.className === null ? name : `[${name}]`;
  }

  #asList(printer: Printer, list: unknown[] | object, kind: string, length: number, items: contents.Contents): void {
    this.keys = !printer.showHidden && native.isBareList(list) ? [] : native.namedKeys(list, printer.showHidden);
    const isPlain = this.className === 'Array' && this.tag === '';
    this.open = isPlain ? '[' : `${title(this.className, this.tag, kind, `(${length})`)}[`;
    this.close = ']';
    if (length > 0 || (printer.showHidden && kind !== 'Array')) this.contents = items;
  }

  #asContainer(kind: string, items: contents.Contents, size?: number): void {
    this.open = `${title(this.className, this.tag, kind, size === undefined ? '' : `(${size})`)}{`;
    if (size !== 0) this.contents = items;
  }

  /** The title is left out where the text alone tells the kind, as for a date. */
  #asLiteral(kind: string, text: string, style: string, printer: Printer): void {
    const name = title(this.className, this.tag, kind);
    if (name === `${kind} `) [this.lead, this.style] = [text, style];
    else if (style === 'regexp') this.lead = name + printer.paint(text, style);
    else [this.lead, this.style] = [name + text, style];
  }

  #asBox(printer: Printer, value: object, box: (typeof BOXES)[number]): void {
    const primitive: unknown = (box.prototype.valueOf as () => unknown).call(value);
    if (typeof primitive === 'string') this.keys.splice(0, primitive.length);
    const { className, tag } = this;
    const maker = className === box.name ? '' : ` (${className ?? 'null prototype'})`;
    this.lead = `[${box.name}${maker}: ${printer.printPlainly(primitive)}]${tag === '' ? '' : ` [${tag}]`}`;
    this.style = box.name.toLowerCase();
  }

  #byKind(printer: Printer, value: object, kind: number): void {
    const { className, tag } = this;
    this.kind = kind;
    // Asking whether an export is enumerable throws until it is initialised.
    const { showHidden } = printer;
    this.keys = kind === kinds.NAMESPACE && !showHidden ? getOwnPropertyNames(value) : keysOf(value, showHidden);
    switch (kind) {
      case kinds.MAP:
        return this.#asContainer('Map', contents.mapItems, sizeOfMap(value));
      case kinds.SET:
        return this.#asContainer('Set', contents.setItems, sizeOfSet(value));
      case kinds.PROMISE:
        return this.#asContainer('Promise', contents.promiseOutcome);
      case kinds.WEAK_MAP:
      case kinds.WEAK_SET:
        return this.#asContainer(kind === kinds.WEAK_MAP ? 'WeakMap' : 'WeakSet', contents.weakItems);
      case kinds.ARRAY_BUFFER:
      case kinds.SHARED_ARRAY_BUFFER:
        return this.#asContainer(
          kind === kinds.ARRAY_BUFFER ? 'ArrayBuffer' : 'SharedArrayBuffer',
          contents.bufferBytes,
        );
      case kinds.MAP_ITERATOR:
      case kinds.SET_ITERATOR: {
        const source = kind === kinds.MAP_ITERATOR ? 'Map' : 'Set';
        const otherTag = tag === '' || tag === `${source} Iterator` ? '' : `[${tag}] `;
        this.open = `${otherTag}[${source} ${native.previewEntries(value)[1] ? 'Entries' : 'Iterator'}] {`;
        this.contents = contents.iteratorItems;
        return;
      }
      case kinds.DATE: {
        const isValid = !Number.isNaN(Date.prototype.getTime.call(value));
        return this.#asLiteral(
          'Date',
          isValid ? Date.prototype.toISOString.call(value) : 'Invalid Date',
          'date',
          printer,
        );
      }
      case kinds.REGEXP: {
        const text = RegExp.prototype.toString.call(className === null ? new RegExp(value as RegExp) : value);
        return this.#asLiteral('RegExp', text, 'regexp', printer);
      }
      case kinds.EXTERNAL:
        [this.lead, this.style] = [`[External: ${native.externalAddress(value)}]`, 'special'];
        return;
      case kinds.ARGUMENTS:
        this.open = '[Arguments] {';
        return;
    }
    if (kind >= kinds.BOXED_NUMBER) this.#asBox(printer, value, BOXES[kind - kinds.BOXED_NUMBER]);
    else if (kind === kinds.ERROR || value instanceof Error)
      this.lead = describeError(printer, value as Error, className, tag, this.keys);
    else if (isUrl(value)) this.lead = value.href;
    else if (ArrayBuffer.isView(value)) this.#asContainer('DataView', contents.viewParts);
    else if (className === null) this.open = `${this.stub(value)} {`;
    else if (className !== 'Object' || tag !== '') this.open = `${title(className, tag, 'Object')}{`;
  }
}
