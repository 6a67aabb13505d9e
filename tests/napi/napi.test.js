const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');
const project = require('../modules/fixtures/project.js');

const app = project({ 'junk.node': 'not a library' });

function build(name, ...flags) {
  execFileSync('cc', ['-shared', '-fPIC', '-pthread', ...flags, '-o', app.at(name), `${__dirname}/fixtures/addon.c`]);
  return name;
}

const addon = app.require(build('addon.node'));

test('values and exceptions cross both ways', () => {
  assert.equal(addon.shorten('abcé'), 'abc');
  assert.throws(() => addon.shorten(), { name: 'TypeError', code: 'NOT_TEXT' });
  assert.equal(
    addon.call(() => 1),
    1,
  );
  assert.throws(() => addon.call(() => assert.fail('inner')), /inner/);
  assert.equal(addon.escape(), 'out');
});

test('process.env shows a variable that an addon sets', () => {
  assert.equal(process.env.SET_BY_ADDON, undefined);
  addon.setVariable();
  assert.equal(process.env.SET_BY_ADDON, 'yes');
});

test('numbers wrap around as they do in JavaScript', () => {
  for (const value of [0, -1.9, 2 ** 31, 2 ** 32 + 5, -(2 ** 53), 1e30, NaN, -Infinity]) {
    assert.equal(addon.toInt(value), value | 0);
  }
  assert.equal(addon.toInt('1'), undefined);
});

test('primitives are told apart, and made anew as they were', () => {
  const samples = [undefined, null, true, 1, 'a', Symbol(), {}, () => {}, 1n, 0.5, new Proxy(() => {}, {}), []];
  assert.deepEqual(samples.map(addon.typeOf), [0, 1, 2, 3, 4, 5, 6, 7, 9, 3, 7, 6]);
  for (const value of [undefined, null, true, false, 0, -0, -1, 0.5, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), NaN]) {
    assert.equal(addon.remake(value), value);
  }
});

test('text is measured and cut by its UTF-8', () => {
  const texts = ['', 'abc', 'abcdefg', 'abcdé', 'aéé', 'a€b', 'long enough to be '.concat('a rope of pieces')];
  assert.deepEqual(texts.map(addon.shorten), ['', 'abc', 'abcd', 'abcd', 'aé', 'a€', 'long']);
  for (const text of texts) assert.equal(addon.byteLength(text), Buffer.byteLength(text));
});

test('UTF-8 becomes text, with each malformed part replaced', () => {
  for (const text of ['é', '\ufeffa€', 'a\0😀', '日本語 '.repeat(2000)])
    assert.equal(addon.decode(Buffer.from(text)), text);
  assert.equal(addon.decode(Buffer.of(0xc3, 0xa9, 0xff, 0x61, 0xe2, 0x82)), 'é\ufffda\ufffd');
  assert.equal(addon.decode(Buffer.of(0xed, 0xa0, 0x80)), '\ufffd'.repeat(3));
});

test('properties are found by the text of their names, in a buffer that is reused', () => {
  const object = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`é${index}`, index]));
  for (const [name, value] of Object.entries(object)) {
    for (let again = 0; again < 3; again++) assert.equal(addon.property.call(object, name), value);
  }
});

test('a property is read as a script would read it', () => {
  const read = (object, name) => addon.property.call(object, name);
  const point = { x: 0.5, y: -0, list: [1] };
  const before = read(point, 'x');
  point.x += 1;
  assert.deepEqual([before, read(point, 'x'), read(point, 'y'), read(point, 'z')], [0.5, 1.5, -0, undefined]);
  for (let index = 0; index < 8; index++) point[`later${index}`] = [index];
  for (const name of Object.keys(point)) assert.equal(read(point, name), point[name]);
  assert.equal(read(Object.create(point), 'list'), point.list);
  assert.equal(read(Object.defineProperty({}, 'x', { get: () => 2 }), 'x'), 2);
  assert.equal(read(new Proxy(point, { get: () => 3 }), 'x'), 3);
  assert.throws(() => read(Object.defineProperty({}, 'x', { get: () => assert.fail('refused') }), 'x'), /refused/);
});

test('a reference keeps its value only while it is counted', () => {
  const source = `
    const addon = require('./addon.node');
    const kept = () => addon.referent()?.kept;
    (() => addon.refer({ kept: 7 }))();
    console.log(addon.hold(), addon.hold(), addon.letGo(), gc(), kept());
    console.log(addon.letGo(), addon.letGo(), gc(), kept(), addon.hold(), addon.drop());`;
  assert.equal(
    app.run(['--expose-gc', '-e', source]).stdout,
    '1 2 1 undefined 7\n0 undefined undefined undefined 0 0\n',
  );
});

test('a class wraps native data and checks its receiver', () => {
  class Sub extends addon.Box {}
  assert.equal(new Sub(5).value(), 5);
  assert.throws(() => addon.Box.prototype.value.call({}), /Illegal invocation/);
});

test('writes reach even a small array, at its offset', () => {
  const bytes = new Uint8Array(2);
  addon.mark(bytes);
  addon.mark(bytes.subarray(1));
  assert.deepEqual([...bytes], [7, 7]);
  assert.deepEqual(addon.lend(), Buffer.alloc(3));
});

test('work runs on the pool', async () => {
  assert.deepEqual(await Promise.all([1, 2, 3].map((value) => addon.twice(value))), [2, 4, 6]);
});

test('a thread calls in order through a short queue', async () => {
  const seen = [];
  await new Promise((resolve) => addon.count((at) => seen.push(at) === 100 && resolve()));
  assert.deepEqual(seen, [...Array(100).keys()]);
});

test('finalizers run after collection, and clean-up hooks at the end', () => {
  const source = `
    const addon = require('./addon.node');
    addon.atEnd();
    (() => { new addon.Box(1); addon.lend(); })();
    const timer = setInterval(() => { gc(); if (addon.countFreed() === 2) clearInterval(timer); }, 1);`;
  const { stdout, status } = app.run(['--expose-gc', '-e', source]);
  assert.deepEqual([stdout, status], ['cleaned\n', 0]);
});

test('a worker that is terminated lets its addon clean up', () => {
  const inside = `const addon = require('./addon.node'); addon.atEnd(); globalThis.box = new addon.Box(1);
    addon.count(() => { require('worker_threads').parentPort.postMessage(0); for (;;); });`;
  const source = `const worker = new worker_threads.Worker(${JSON.stringify(inside)}, { eval: true });
    worker.once('message', () => worker.terminate().then(() => console.log(require('./addon.node').countFreed())));`;
  const { stdout, status } = app.run(['-e', source]);
  assert.deepEqual([stdout, status], ['cleaned\n1\n', 0]);
});

test('an addon that needs more than Node-API is refused by name', () => {
  for (const [symbol, owner] of [
    ['uv_run', 'libuv'],
    ['napi_of_tomorrow', 'a newer Node-API'],
  ]) {
    const name = build(`${symbol}.node`, `-DNEEDS=${symbol}`);
    assert.throws(() => app.require(name), {
      code: 'ERR_DLOPEN_FAILED',
      message: new RegExp(`needs ${owner} \\(${symbol}\\)`),
    });
  }
  assert.throws(() => app.require('junk.node'), { code: 'ERR_DLOPEN_FAILED' });
});

test('an addon calls back any kind of function, to any depth, and after a throw', () => {
  const one = () => 1;
  for (const callback of [new Proxy(one, {}), one.bind(null), require('node:vm').runInNewContext('() => 1')]) {
    assert.throws(() => addon.call(() => addon.call(() => assert.fail('innermost'))), /innermost/);
    assert.equal(addon.call(callback), 1);
  }
  const descend = () => addon.call(descend);
  assert.throws(descend, RangeError);
  assert.throws(() => addon.call(class {}), TypeError);
  assert.equal(addon.call(one), 1);
});
