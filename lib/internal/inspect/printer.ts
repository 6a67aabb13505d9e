// One run of `inspect`: its settings, and the walk through a value.

import * as native from 'binding:util';
import { kInspect } from '../symbols.ts';
import * as kinds from '../util/kinds.ts';
import { displayWidth } from '../util/terminal-text.ts';
import { isStackOverflow } from '../values.ts';
import { arrange, newLine } from './layout.ts';
import { inheritedProperties } from './naming.ts';
import { defaults, type InspectOptions, type Settings } from './options.ts';
import { Outline } from './outline.ts';
import { type Paint, paintInColor, paintNothing } from './palette.ts';
import { bigintText, counted, escapeText, isBareKey, numberText, quote } from './primitives.ts';

type Key = string | symbol;
type Inspect = (value: unknown, options?: InspectOptions) => string;

const { getOwnPropertyDescriptor } = Object;
const getterOf: (key: number) => unknown = Reflect.get(Object.prototype, '__lookupGetter__');
/** Past this many characters at one level, deeper objects are cut short: the whole would not fit a string. */
const MOST_PER_LEVEL = 2 ** 27;
const SHORTEST_SPLIT_STRING = 16;

export class Printer {
  readonly showHidden: boolean;
  readonly colors: boolean;
  readonly maxArrayLength: number;
  readonly breakLength: number;
  readonly compact: Settings['compact'];
  readonly sorted: Settings['sorted'];
  depth: number;
  paint: Paint;
  indent = 0;
  /** The level of the object that was opened last: near the leaves, entries share a line. */
  lastLevel = 0;

  readonly ancestors: object[] = [];
  readonly #settings: Settings & InspectOptions;
  readonly #inspect: Inspect;
  #cycleLabels: Map<object, number> | undefined;
  readonly #printedAtLevel: number[] = [];

  constructor(inspect: Inspect, options: InspectOptions | undefined) {
    const settings: Settings & InspectOptions = options === undefined ? defaults : { ...defaults, ...options };
    this.#settings = settings;
    this.#inspect = inspect;
    this.showHidden = settings.showHidden;
    this.colors = settings.colors;
    this.depth = settings.depth ?? Infinity;
    this.maxArrayLength = Math.max(0, settings.maxArrayLength ?? Infinity);
    this.breakLength = settings.breakLength;
    this.compact = settings.compact;
    this.sorted = settings.sorted;
    this.paint = settings.colors ? paintInColor : (settings.stylize ?? paintNothing);
  }

  print(value: unknown, level: number): string {
    switch (typeof value) {
      case 'string':
        return this.#printString(value);
      case 'number':
        return this.paint(numberText(value, this.#settings.numericSeparator), 'number');
      case 'boolean':
        return this.paint(value ? 'true' : 'false', 'boolean');
      case 'undefined':
        return this.paint('undefined', 'undefined');
      case 'bigint':
        return this.paint(bigintText(value, this.#settings.numericSeparator), 'bigint');
      case 'symbol':
        return this.paint(value.toString(), 'symbol');
    }
    if (value === null) return this.paint('null', 'null');
    const object = value as object;
    return native.isKind(object, kinds.PROXY)
      ? this.#printProxy(object, level)
      : this.#printObject(object, object, level);
  }

  printIndented(value: unknown, level: number, width: number): string {
    this.indent += width;
    const shown = this.print(value, level);
    this.indent -= width;
    return shown;
  }

  printPlainly(primitive: unknown): string {
    const { paint } = this;
    this.paint = paintNothing;
    const shown = this.print(primitive, 0);
    this.paint = paint;
    return shown;
  }

  printAfresh(value: unknown, changes: InspectOptions): string {
    return this.#inspect(value, { ...this.#settings, ...changes });
  }

  printItem(list: unknown[], index: number, level: number): string {
    // This takes a third of the time that an item's descriptor does.
    const value = getterOf.call(list, index) === undefined ? list[index] : undefined;
    if (value !== undefined) return this.printIndented(value, level, 2);
    return this.#printAccessor(getOwnPropertyDescriptor(list, index)!, list, level);
  }

  #printString(whole: string): string {
    const limit = this.#settings.maxStringLength ?? Infinity;
    const text = whole.length > limit ? whole.slice(0, limit) : whole;
    const more = text.length === whole.length ? '' : `... ${counted(whole.length - limit, 'more character')}`;
    const isLong = text.length > SHORTEST_SPLIT_STRING && text.length > this.breakLength - this.indent - 4;
    if (!isLong || this.compact === true || !text.includes('\n')) return this.paint(quote(text), 'string') + more;
    const lines = text.split(/(?<=\n)/).map((line) => this.paint(quote(line), 'string'));
    return lines.join(` +${newLine(this.indent + 2)}`) + more;
  }

  /** No trap runs: what is printed is the target. */
  #printProxy(proxy: object, level: number): string {
    const parts = native.proxyParts(proxy);
    if (parts[0] !== null && this.#settings.showProxy) {
      if (level > this.depth) return this.paint('Proxy [Array]', 'special');
      const entries = parts.map((part) => this.printIndented(part, level + 1, 2));
      return arrange(this, level + 1, '', 'Proxy [', entries, ']');
    }
    let [target] = parts;
    let layers = 1;
    for (; target !== null && native.isKind(target, kinds.PROXY); layers++) [target] = native.proxyParts(target);
    if (target === null) return this.paint('<Revoked Proxy>', 'special');
    return this.#printObject(target, proxy, level, layers);
  }

  #printObject(value: object, receiver: object, level: number, proxyLayers = 0): string {
    if (this.#settings.customInspect) {
      const hook = (value as { [kInspect]?: unknown })[kInspect];
      if (typeof hook === 'function' && hook !== this.#inspect) {
        const shown = this.#printCustom(hook, value, receiver, level);
        if (shown !== undefined) return shown;
      }
    }
    const shown = this.ancestors.includes(value) ? this.#printCycle(value) : this.#printStructure(value, level);
    if (proxyLayers === 0) return shown;
    return this.paint('Proxy(', 'special').repeat(proxyLayers) + shown + this.paint(')', 'special').repeat(proxyLayers);
  }

  #printCustom(hook: Function, value: object, receiver: object, level: number): string | undefined {
    // A prototype's hook is meant for its instances.
    if (getOwnPropertyDescriptor(value, 'constructor')?.value?.prototype === value) return undefined;
    const depth = this.#settings.depth === null ? null : this.depth - level;
    const options = { stylize: this.paint, ...this.#settings };
    options.stylize = this.paint;
    const result: unknown = hook.call(receiver, depth, options, this.#inspect);
    if (result === receiver) return undefined;
    if (typeof result !== 'string') return this.print(result, level);
    return this.indent === 0 ? result : result.replaceAll('\n', newLine(this.indent));
  }

  #printCycle(value: object): string {
    const labels = (this.#cycleLabels ??= new Map());
    if (!labels.has(value)) labels.set(value, labels.size + 1);
    return this.paint(`[Circular *${labels.get(value)}]`, 'special');
  }

  #printStructure(value: object, level: number): string {
    const outline = new Outline(this, value, level);
    const { keys, contents, close, style } = outline;
    let { lead, open } = outline;
    const isTooDeep = level > this.depth;
    const inherited = this.showHidden && !isTooDeep ? inheritedProperties(value) : undefined;
    const isEmpty = keys.length === 0 && contents === undefined && !inherited?.length;
    if (isEmpty || (isTooDeep && outline.kind === kinds.REGEXP)) {
      return lead === '' ? open + close : style === '' ? lead : this.paint(lead, style);
    }
    if (isTooDeep) return this.paint(outline.stub(value), 'special');
    if (style === 'regexp') lead = this.paint(lead, style);

    const { indent, ancestors } = this;
    const height = ancestors.push(value) - 1;
    const inner = (this.lastLevel = level + 1);
    let entries: string[];
    try {
      entries = contents === undefined ? [] : contents(this, value as never, inner);
      for (let index = 0; index < keys.length; index++) {
        entries.push(this.#printProperty(value, keys[index], value, inner, outline));
      }
      for (const [key, holder] of inherited ?? []) {
        const entry = this.#printProperty(holder, key, value, inner, outline);
        entries.push(this.colors ? `\x1b[2m${entry}\x1b[22m` : entry);
      }
    } catch (error) {
      if (!isStackOverflow(error)) throw error;
      this.indent = indent;
      ancestors.length = height;
      const name = outline.stub(value).slice(1, -1);
      return this.paint(`[${name}: Inspection interrupted prematurely. Maximum call stack size exceeded.]`, 'special');
    }
    ancestors.pop();

    const label = this.#cycleLabels?.get(value);
    if (label !== undefined) {
      const mark = this.paint(`<ref *${label}>`, 'special');
      if (this.compact === true) open = `${mark} ${open}`;
      else lead = lead === '' ? mark : `${mark} ${lead}`;
    }
    const isList = close === ']';
    if (this.sorted) {
      const order = this.sorted === true ? undefined : this.sorted;
      entries = entries.concat(entries.splice(isList ? entries.length - keys.length : 0).sort(order));
    }
    const shown = arrange(this, inner, lead, open, entries, close, isList, value as unknown[]);
    const printed = this.#printedAtLevel;
    while (printed.length <= level) printed.push(0);
    if ((printed[level] += shown.length) > MOST_PER_LEVEL) this.depth = -1;
    return shown;
  }

  #printProperty(holder: object, key: Key, receiver: object, level: number, outline: Outline): string {
    let descriptor: PropertyDescriptor;
    try {
      descriptor = getOwnPropertyDescriptor(holder, key) ?? { value: Reflect.get(holder, key), enumerable: true };
    } catch (error) {
      if (outline.kind !== kinds.NAMESPACE) throw error;
      return `${this.#printKey(key, true)}: ${this.paint('<uninitialized>', 'special')}`;
    }
    const name = this.#printKey(key, descriptor.enumerable!);
    const { value } = descriptor;
    if (value === undefined) return `${name}: ${this.#printAccessor(descriptor, receiver, level)}`;
    if (this.compact !== true || outline.close === ']') return `${name}: ${this.printIndented(value, level, 2)}`;
    const shown = this.printIndented(value, level, 3);
    return `${name}:${displayWidth(shown, this.colors) > this.breakLength ? newLine(this.indent + 3) : ' '}${shown}`;
  }

  #printKey(key: Key, isEnumerable: boolean): string {
    let name: string;
    if (typeof key === 'symbol') name = this.paint(escapeText(key.toString()), 'symbol');
    else if (!isBareKey(key)) name = this.paint(quote(key), 'string');
    else name = key === '__proto__' ? "['__proto__']" : this.paint(key, 'name');
    return isEnumerable ? name : `[${name}]`;
  }

  #printAccessor({ get, set }: PropertyDescriptor, receiver: object, level: number): string {
    const { paint } = this;
    if (get === undefined) return set === undefined ? paint('undefined', 'undefined') : paint('[Setter]', 'special');
    const kind = set === undefined ? 'Getter' : 'Getter/Setter';
    const { getters } = this.#settings;
    if (getters !== true && getters !== (set === undefined ? 'get' : 'set')) return paint(`[${kind}]`, 'special');
    const bracketed = (text: string) => `${paint(`[${kind}:`, 'special')} ${text}${paint(']', 'special')}`;
    const { indent } = this;
    try {
      const value: unknown = get.call(receiver);
      const shown = this.printIndented(value, level, 2);
      return typeof value === 'object' && value !== null
        ? `${paint(`[${kind}]`, 'special')} ${shown}`
        : bracketed(shown);
    } catch (error) {
      this.indent = indent;
      return bracketed(`<Inspection threw (${this.printIndented(error, level, 2)})>`);
    }
  }
}
