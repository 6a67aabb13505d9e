// A source map, version 3 (ECMA-426).

import * as native from 'binding:modules';
import { validateObject } from '../../validators.ts';

export interface Payload {
  sources?: string[];
  sourcesContent?: (string | null)[];
  sourceRoot?: string;
  names?: string[];
  mappings?: string;
  sections?: { offset: { line: number; column: number }; map: Payload }[];
}

export interface Entry {
  generatedLine: number;
  generatedColumn: number;
  originalSource: string | undefined;
  originalLine: number | undefined;
  originalColumn: number | undefined;
  name: string | undefined;
}

const FIELDS = 6;

function copyOf(payload: Payload): Payload {
  return Object.fromEntries(
    Object.entries(payload).map(([key, value]) => [key, Array.isArray(value) ? value.slice() : value]),
  );
}

/** The mappings of a payload, decoded when first searched. */
const tables = new WeakMap<Payload, Int32Array>();

function search(payload: Payload, line: number, column: number): Entry | undefined {
  if (payload.sections) {
    const section = payload.sections.findLast(
      ({ offset }) => offset.line < line || (offset.line === line && offset.column <= column),
    );
    if (section === undefined) return undefined;
    const { offset, map } = section;
    const entry = search(map, line - offset.line, line === offset.line ? column - offset.column : column);
    if (entry?.generatedLine === 0) entry.generatedColumn += offset.column;
    if (entry) entry.generatedLine += offset.line;
    return entry;
  }
  if (!tables.has(payload)) tables.set(payload, new Int32Array(native.decodeMappings(`${payload.mappings ?? ''}`)));
  const table = tables.get(payload)!;
  let [low, high] = [0, table.length / FIELDS];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const order = table[middle * FIELDS]! - line || table[middle * FIELDS + 1]! - column;
    if (order <= 0) low = middle + 1;
    else high = middle;
  }
  if (low === 0) return undefined;
  const [generatedLine, generatedColumn, source, originalLine, originalColumn, name] = table.subarray(
    (low - 1) * FIELDS,
    low * FIELDS,
  );
  return {
    generatedLine,
    generatedColumn,
    originalSource: payload.sources?.[source],
    originalLine: source < 0 ? undefined : originalLine,
    originalColumn: source < 0 ? undefined : originalColumn,
    name: payload.names?.[name],
  };
}

export class SourceMap {
  #payload: Payload;
  #lineLengths: number[] | undefined;

  constructor(payload: unknown, { lineLengths }: { lineLengths?: number[] } = {}) {
    validateObject(payload, 'payload');
    this.#payload = copyOf(payload);
    this.#lineLengths = lineLengths?.length ? lineLengths : undefined;
  }

  get payload(): Payload {
    return copyOf(this.#payload);
  }

  get lineLengths(): number[] | undefined {
    return this.#lineLengths?.slice();
  }

  /** Both count from zero. */
  findEntry(lineOffset: number, columnOffset: number): Partial<Entry> {
    return search(this.#payload, lineOffset, columnOffset) ?? {};
  }

  /** Both count from one, as in a stack trace. */
  findOrigin(
    lineNumber: number,
    columnNumber: number,
  ): { name?: string; fileName?: string; lineNumber?: number; columnNumber?: number } {
    const entry = search(this.#payload, lineNumber - 1, columnNumber - 1);
    if (entry?.originalSource === undefined) return {};
    return {
      name: entry.name,
      fileName: entry.originalSource,
      lineNumber: entry.originalLine! + lineNumber - entry.generatedLine,
      columnNumber: entry.originalColumn! + columnNumber - entry.generatedColumn,
    };
  }
}
