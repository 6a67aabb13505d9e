const assert = require('node:assert/strict');
const { test } = require('node:test');
const v8 = require('node:v8');
const vm = require('node:vm');
const { outputOf } = require('../support/programs.js');
const { seeded } = require('../support/random.js');

/** With a reviver it is always V8 that parses. */
const parseByV8 = (text) => JSON.parse(text, (key, value) => value);

/** Repeats a text until its shapes are compiled, and the quicker way has been tried on it. */
function parseOften(text, times = 3500) {
  let value;
  for (let left = times; left > 0; left--) value = JSON.parse(text);
  return value;
}

const warmUp = () => parseOften(`[${'{"id":1},'.repeat(200)}0]`);

/** The quicker way takes this, which ends the pause that follows a text that it declines. */
const PLAIN = JSON.stringify('-'.repeat(300));

const KEYS = [
  'id',
  'name',
  '',
  '0',
  '7',
  '-1',
  'constructor',
  '__proto__',
  'a b',
  "'",
  '${x}',
  'é',
  '名',
  '\\"',
  '\\u0061',
];
KEYS.push('exactly-fifteen', 'exactly--sixteen', 'exactly--sixteen!', 'k'.repeat(70));
const LEAVES = `null true false 0 -0 -0.0 1 -1 134217727 134217728 -134217728 -268435456 268435455 268435456 2147483647
  2147483648 -2147483648 999999999999999 9007199254740993 18446744073709551617 0.1 -12.5 0.3 1234567.1234567 1.0 1e3 1E-7
  2e+400 5e-324 0.1234567890123456789 ${'9'.repeat(50)} "" "a" "twelve-chars" "thirteen-char" "ÿ" "名前" "😀" "\ud800"
  "${'long'.repeat(20)}" "${'長'.repeat(20)}" "\\n" "\\\\" "a\\"b" "\\ud83d\\ude00" "\\b\\f\\r\\t\\/\\u00E9\\u0000x" "${'x'.repeat(126)}\\n" "${'x'.repeat(127)}\\n" "名\\udc00\\\\u1234" "\u007f" "\u2028" [] {}`.split(
  /[ \n]+/,
);
const DAMAGE = [...'{}[]",:\\-+.0e \t\0\x1f\xa0\ufeff\u0122', 'tru', '\\x', ''];

function generator(seed) {
  const { below, pick } = seeded(seed);
  const shapes = Array.from({ length: 25 }, () => Array.from({ length: below(5) }, () => pick(KEYS)));
  const blank = () => (below(8) === 0 ? pick([' ', '\n  ', '\t', '\r\n']) : '');
  const number = () => `${below(2) ? '-' : ''}${below(10 ** below(10))}${below(2) ? `.${below(10 ** below(10))}` : ''}`;
  const list = (make) => `[${Array.from({ length: below(6) }, make).join(',')}${blank()}]`;
  const bare = (depth) => {
    const choice = depth === 0 ? below(2) : below(6);
    if (choice < 2) return choice === 0 ? pick(LEAVES) : number();
    if (choice < 4) return list(choice === 2 ? number : () => value(depth - 1));
    const fields = pick(shapes).map((key) => `${blank()}"${key}"${blank()}:${value(depth - 1)}`);
    return `{${fields.join(',')}${blank()}}`;
  };
  const value = (depth) => blank() + bare(depth) + blank();
  const damaged = (text, at = below(text.length)) => text.slice(0, at) + pick(DAMAGE) + text.slice(at + below(2));
  return { value, damaged };
}

function outcome(parse, text) {
  try {
    const value = parse(text);
    return [value, JSON.stringify(value)];
  } catch (error) {
    return `${error}`;
  }
}

test('random texts, sound and damaged, give what V8 gives', () => {
  warmUp();
  const { value, damaged } = generator('json');
  for (let round = 0; round < 6000; round++) {
    const text = value(3);
    // Beside plain text, the share that is left to V8 is small.
    for (const each of [text, `[${PLAIN},${text}]`, damaged(text), `[${PLAIN},${damaged(text)}]`]) {
      parseOften(PLAIN, 3);
      assert.deepEqual(outcome(JSON.parse, each), outcome(parseByV8, each), each);
    }
  }
});

test('records whose layout is known are still checked at every character', () => {
  warmUp();
  const records = [0, 7, 99_999_999, 100_000_000].map((id) => ({ id, 'a-key-of-just-the-longest-fit': { id: 'é' } }));
  for (const [indent, last] of [0, 1, 8].flatMap((indent) => ['e', '名'].map((last) => [indent, last]))) {
    const text = JSON.stringify([...records, last.repeat(40)], null, indent);
    for (let at = 0; at < text.length - 40; at++) {
      parseOften(text, at === 0 ? 100 : 33);
      const damage = DAMAGE[at % DAMAGE.length];
      for (const each of [0, 1].map((cut) => text.slice(0, at) + damage + text.slice(at + cut))) {
        assert.deepEqual(outcome(JSON.parse, each), outcome(parseByV8, each), each);
        parseOften(text, 3);
      }
    }
  }
});

test('texts beyond each limit', () => {
  warmUp();
  const wide = JSON.stringify(Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`k${at}`, at])));
  const lists = [4096, 8192, 8193, 70_000].flatMap((length) =>
    ['1,', '.5'.padStart(3, '1') + ',', '{},'].map((item) => `["${'-'.repeat(40_000)}",[${item.repeat(length - 1)}0]]`),
  );
  const nested = [31, 32, 33, 500].map((depth) => '[{"id":'.repeat(depth / 2) + 1 + '}]'.repeat(depth / 2));
  for (const text of [wide, ...lists, ...nested, `[${Array(5).fill(lists[1])}]`]) {
    parseOften(PLAIN, 40);
    assert.deepEqual(parseOften(text, 2), parseByV8(text));
  }
  for (let shape = 0; shape < 600; shape++) {
    const text = `[${Array(80).fill(`{"s${shape}":[${shape}]}`)}]`;
    parseOften(PLAIN, 40);
    assert.deepEqual(parseOften(text, 4), parseByV8(text));
  }
});

test('long texts, and escapes at every place of a long string', () => {
  warmUp();
  const records = (length) =>
    Array.from({ length }, (_, id) => ({ id, note: `line\n${id}`.repeat(id % 4), part: id / 8 }));
  const texts = [9000, 40_000].flatMap((length) => [
    JSON.stringify({ data: records(length), [`key${length}`]: '名' }),
    JSON.stringify(records(length).map(Object.values)),
  ]);
  for (let before = 0; before < 36; before++) {
    for (const escape of ['\\"', '\\\\\\\\', '\\u00e9', '\\u540d\\n', '名\\t', '\\u12', '\\q', '\\\n', '\n']) {
      const string = `"${'a'.repeat(before)}${escape}${'b'.repeat(before % 19)}"`;
      texts.push(`[${PLAIN},${string},${string}]`, `[${PLAIN},${string.slice(0, -1)}`);
    }
  }
  for (const text of texts) {
    parseOften(PLAIN, 40);
    assert.deepEqual(outcome(JSON.parse, text), outcome(parseByV8, text));
  }
});

/** Runs `body` in a new process, where `parseOften` is defined. */
const inProcess = (body, ...flags) => outputOf([...flags, '-e', `${parseOften}; (${body})()`]);

test('objects have the maps that V8 gives them, and arrays of numbers are unboxed', () => {
  const check = `() => {
    const text = '{"a":[1,2,3],"b":[0.5,1,2],"c":[{},{},{}],"pad":"${'-'.repeat(2000)}"}';
    const [first, later] = [JSON.parse(text), parseOften(text)];
    console.log([first, first.a, first.b, first.c].map((it, at) => %HaveSameMap(it, [later, later.a, later.b, later.c][at])));
  }`;
  assert.equal(inProcess(check, '--allow-natives-syntax'), '[ true, true, true, true ]\n');
});

test('changed prototypes, and a ban on code from strings, change nothing', () => {
  const check = () => {
    const text = JSON.stringify({ id: 1, list: [1, 2, 3, 4], pad: '-'.repeat(2000) });
    let calls = 0;
    parseOften(`"${text.slice(-2000, -2)}"`);
    const trap = { configurable: true, get: () => void calls++, set: () => void calls++ };
    for (const key of ['id', 1, 3]) Object.defineProperty(Object.prototype, key, trap);
    const value = parseOften(text);
    for (const key of ['id', 1, 3]) delete Object.prototype[key];
    console.log(JSON.stringify(value) === text, calls);
  };
  assert.equal(inProcess(check), 'true 0\n');
  assert.equal(inProcess(check, '--disallow-code-generation-from-strings'), 'true 0\n');
});

test('a string that is kept does not keep its text', () => {
  warmUp();
  v8.setFlagsFromString('--expose-gc');
  const collect = vm.runInNewContext('gc');
  const used = () => (collect(), process.memoryUsage().heapUsed);
  const before = used();
  const kept = Array.from({ length: 400 }, (_, at) => JSON.parse(`["a long enough name ${at}"${' '.repeat(100_000)}]`));
  assert.ok(used() - before < 10e6);
  assert.equal(kept[399][0], 'a long enough name 399');
});

test('it looks like the function that it replaces', () => {
  warmUp();
  const describe = () => [
    `${JSON.parse}`,
    JSON.stringify([Object.getOwnPropertyDescriptors(JSON.parse), Object.getOwnPropertyDescriptor(JSON, 'parse')]),
    JSON.parse({ toString: () => '1', valueOf: () => '2' }, 'no reviver'),
    JSON.parse('[1.0]', (key, value, { source }) => source ?? value)[0],
  ];
  assert.deepEqual(describe(), [...vm.runInNewContext(`(${describe})()`)]);
  for (const text of ['{', `["\\x", ${PLAIN}]`]) {
    parseOften(PLAIN, 40);
    assert.throws(
      () => JSON.parse(text),
      ({ stack }) => /^SyntaxError.*\n +at JSON\.parse \(<anonymous>\)\n.*parse\.test\.js/.test(stack),
    );
  }
  assert.throws(() => JSON.parse(Symbol()), /^TypeError: Cannot convert a Symbol value to a string$/);
  assert.throws(() => new JSON.parse('1'), /is not a constructor/);
});

test('a script that an inspector runs in the middle of a parse may parse too', () => {
  const check = () => {
    const { Worker } = require('node:worker_threads');
    const textOf = (id) => JSON.stringify(Array.from({ length: 500 }, () => ({ id })));
    const [own, other] = [textOf(1), textOf(2)];
    const seen = { interruptions: 0 };
    globalThis.interrupt = () => (seen.interruptions += JSON.parse(other).length / 500);
    const pester = () => {
      const session = new (require('node:inspector').Session)();
      session.connectToMainThread();
      setInterval(() => session.post('Runtime.evaluate', { expression: 'interrupt()' }), 1);
    };
    parseOften(own);
    new Worker(`(${pester})()`, { eval: true }).on('online', () => {
      let wrong = 0;
      while (seen.interruptions < 100) if (parseOften(own, 1).some(({ id }) => id !== 1)) wrong++;
      console.log(String(wrong));
      process.exit();
    });
  };
  assert.equal(inProcess(check), '0\n');
});

test('a Buffer is read as the text that it converts to', () => {
  const parse = (members) => JSON.parse(Object.assign(Buffer.from('["é"]'), members));
  assert.deepEqual(parse({}), ['é']);
  assert.equal(parse({ toString: () => '1' }), 1);
  assert.equal(parse({ [Symbol.toPrimitive]: () => '2' }), 2);
  assert.equal(parse({ toString: null, valueOf: () => 3 }), 3);
  assert.equal(JSON.parse(Uint8Array.of(52)), 52);
});
