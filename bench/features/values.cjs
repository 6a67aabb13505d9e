// The size is a number of records.
const assert = require('node:assert');
const util = require('node:util');
const v8 = require('node:v8');
const { on, records, sized, sum, text, times } = require('../inputs.cjs');

const twins = (make) => (size) => [make(size), make(size)];
const byName = (size) => new Map(records(size).map((record) => [record.name, record]));
class Entry {
  constructor(record) {
    Object.assign(this, record, { made: new Date(record.id) });
  }
}

const dated = (size) => records(size).map((record) => new Entry(record));
const localText = ({ id, made }) =>
  made.toLocaleDateString('en-US', { dateStyle: 'medium' }) + id.toLocaleString('en-US', { minimumFractionDigits: 2 });
const shuffled = (list) => list.map((_, index) => list[(index * 37 + 3) % list.length]);
const equal = ([one, other]) => (assert.deepStrictEqual(one, other), util.isDeepStrictEqual(one, [other]));

exports.sizes = [5, 2000];
exports.cases = {
  clone: on(records, (input) => structuredClone(input).at(-1).name),
  'clone-instances': on(dated, (input) => structuredClone(input).at(-1).name),
  serialize: on(records, (input) => v8.deserialize(v8.serialize(input)).at(-1).name),
  json: on(records, (input) => JSON.parse(JSON.stringify(input)).at(-1).name),
  'json-escapes': on(
    (size) => JSON.stringify(records(size).map(({ id }) => ({ id, body: text(200 + (id % 50)) }))),
    (input) => JSON.parse(input).at(-1).body.length,
  ),
  'json-write': on(records, (input) => JSON.stringify(input).length),
  'json-indented': on(records, (input) => JSON.stringify(input, null, 2).length),
  'json-dates': on(dated, (input) => JSON.stringify(input).length),
  'locale-text': on(dated, (input) => sum(input.map((entry) => localText(entry).length))),
  'deep-equal': on(twins(records), equal),
  'deep-equal-map': on(twins(byName), equal),
  'deep-equal-set': on(
    twins((size) => new Set(records(size))),
    equal,
  ),
  'deep-equal-set-reversed': on((size) => [new Set(records(size)), new Set(records(size).reverse())], equal),
  'deep-equal-set-shuffled': sized(
    [20, 400],
    on((size) => [new Set(records(size)), new Set(shuffled(records(size)))], equal),
  ),
  'deep-equal-instances': on(twins(dated), equal),
  inspect: on(records, (input) => util.inspect(input, { maxArrayLength: null }).length),
  'inspect-error': times((index) => util.inspect(new Error('failed', { cause: index })).indexOf('\n')),
  format: on(records, (input) =>
    sum(input.map(({ id, name, tags }) => util.format('%d %s %j', id, name, tags).length)),
  ),
  types: on(records, (input) => input.filter((it) => util.types.isDate(it) || !util.types.isPromise(it.tags)).length),
  'coded-error': times((index) => {
    try {
      return Buffer.alloc(-1 - index).length;
    } catch ({ code }) {
      return code.length;
    }
  }),
};
