// `console.table`.

import * as native from 'binding:util';
import { inspect, type InspectOptions } from '../inspect/inspect.ts';
import { displayWidth } from '../util/terminal-text.ts';
import { isMap, isMapIterator, isSet, isSetIterator } from '../util/types.ts';
import { isObjectOrFunction } from '../values.ts';

type Column = [heading: string, cells: string[]];

const pad = (cell: string, width: number) => cell + ' '.repeat(width - displayWidth(cell));

function draw(columns: Column[]): string {
  const rowCount = Math.max(...columns.map(([, cells]) => cells.length));
  const rows = Array.from({ length: rowCount + 1 }, (_, row) =>
    columns.map(([heading, cells]) => (row === 0 ? heading : (cells[row - 1] ?? ''))),
  );
  const widths = columns.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, displayWidth(row[column])), 0),
  );
  const rule = ([left, cross, right]: string) =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(cross) + right;
  const [head, ...body] = rows.map((row) => `│ ${row.map((cell, column) => pad(cell, widths[column])).join(' │ ')} │`);
  return [rule('┌┬┐'), head, rule('├┼┤'), ...body, rule('└┴┘')].join('\n');
}

/** The members of a collection or of its iterator: keys and values, or values alone. */
function membersOf(data: object): unknown[][] | undefined {
  if (isMap(data)) return [[...data.keys()], [...data.values()]];
  if (isSet(data)) return [[...data]];
  if (!isMapIterator(data) && !isSetIterator(data)) return undefined;
  const [flat, arePairs] = native.previewEntries(data);
  return arePairs && isMapIterator(data) ? [0, 1].map((side) => flat.filter((_, index) => index % 2 === side)) : [flat];
}

export function tabulate(data: object, only: string[] | undefined, options: InspectOptions | undefined): string {
  const show = (value: unknown) => {
    const isWide =
      typeof value === 'object' && value !== null && !Array.isArray(value) && Object.keys(value).length > 2;
    return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity, ...options });
  };
  const members = membersOf(data);
  if (members !== undefined) {
    const headings = ['Key', 'Values'].slice(-members.length);
    const columns = members.map((items, index): Column => [headings[index], items.map(show)]);
    return draw([['(iteration index)', members[0].map((_, index) => show(index))], ...columns]);
  }
  const rowNames = Object.keys(data);
  const byKey: Record<string, string[]> = Object.create(null);
  const primitives: string[] = [];
  for (const [row, name] of rowNames.entries()) {
    const item = Reflect.get(data, name);
    if (only === undefined && !isObjectOrFunction(item)) {
      primitives[row] = show(item);
      continue;
    }
    for (const key of only ?? Object.keys(item)) {
      (byKey[key] ??= [])[row] = isObjectOrFunction(item) && Object.hasOwn(item, key) ? show(item[key]) : '';
    }
  }
  const columns: Column[] = [['(index)', rowNames], ...Object.entries(byKey)];
  return draw(primitives.length > 0 ? [...columns, ['Values', primitives]] : columns);
}
