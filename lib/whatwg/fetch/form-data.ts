import { defineCloning } from '../../internal/serialize.ts';
import { kInspect } from '../../internal/symbols.ts';
import defer * as blobs from '../blob.ts';
import { defineInterface, inspectAs, type InspectionOptions, toUSVString } from '../webidl.ts';
import { definePairs, type Pairs, requireArguments } from './conversions.ts';

export type FormValue = string | blobs.File;
type Entry = readonly [name: string, value: FormValue];

function toEntry(name: unknown, value: unknown, filename: unknown, count: number, where: string): Entry {
  requireArguments(count, 2, where);
  if (typeof value !== 'object' || !blobs.isBlob(value)) {
    if (count > 2 && filename !== undefined)
      throw new TypeError(`${where}: Expected value ("${value}") to be an instance of Blob.`);
    return [toUSVString(name), toUSVString(value)];
  }
  if (blobs.isFile(value) && filename === undefined) return [toUSVString(name), value];
  const { type, lastModified } = value as blobs.File;
  return [
    toUSVString(name),
    new blobs.File([value], filename === undefined ? 'blob' : filename, { type, lastModified }),
  ];
}

export interface FormData extends Pairs<FormValue> {}

export class FormData {
  #entries: Entry[] = [];

  static {
    definePairs(FormData, (form) => form.#entries);
  }

  constructor(form: unknown = undefined) {
    if (form !== undefined)
      throw new TypeError('FormData constructor: Argument 1 could not be converted to: undefined.');
  }

  append(name: string, value: unknown, filename: unknown = undefined): void {
    this.#entries.push(toEntry(name, value, filename, arguments.length, 'FormData.append'));
  }

  delete(name: string): void {
    requireArguments(arguments.length, 1, 'FormData.delete');
    const key = toUSVString(name);
    this.#entries = this.#entries.filter((entry) => entry[0] !== key);
  }

  get(name: string): FormValue | null {
    requireArguments(arguments.length, 1, 'FormData.get');
    return this.#entries[this.#indexOf(name)]?.[1] ?? null;
  }

  getAll(name: string): FormValue[] {
    requireArguments(arguments.length, 1, 'FormData.getAll');
    const key = toUSVString(name);
    return this.#entries.filter((entry) => entry[0] === key).map((entry) => entry[1]);
  }

  has(name: string): boolean {
    requireArguments(arguments.length, 1, 'FormData.has');
    return this.#indexOf(name) >= 0;
  }

  set(name: string, value: unknown, filename: unknown = undefined): void {
    const added = toEntry(name, value, filename, arguments.length, 'FormData.set');
    const first = this.#indexOf(added[0]);
    if (first < 0) this.#entries.push(added);
    else this.#entries = this.#entries.with(first, added).filter((entry) => entry === added || entry[0] !== added[0]);
  }

  #indexOf(name: string): number {
    const key = toUSVString(name);
    return this.#entries.findIndex((entry) => entry[0] === key);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const groups = [...Map.groupBy(this.#entries, (entry) => entry[0])];
    const fields = groups.map(([name, entries]) => [
      name,
      entries.length > 1 ? entries.map((entry) => entry[1]) : entries[0][1],
    ]);
    return inspectAs(this, Object.fromEntries(fields), depth, options);
  }
}

defineInterface(FormData);
defineCloning(FormData);
