'use strict';
const assert = require('node:assert');
const { test } = require('node:test');
const util = require('node:util');
const vm = require('node:vm');
const { seeded } = require('../support/random.js');

test('types see through prototypes and contexts', () => {
  assert.ok(util.types.isMap(vm.runInNewContext('new Map')));
  assert.ok(util.types.isDate(Object.setPrototypeOf(new Date(), null)));
  assert.ok(!util.types.isPromise(Object.create(Promise.prototype)));
  assert.ok(!util.types.isUint8Array({ [Symbol.toStringTag]: 'Uint8Array' }));
});

test('promisify and callbackify undo each other', async () => {
  const double = util.promisify(util.callbackify(async (value) => value * 2));
  assert.strictEqual(await double(4), 8);
  await assert.rejects(util.promisify(util.callbackify(() => Promise.reject(0)))(), {
    code: 'ERR_FALSY_VALUE_REJECTION',
  });
});

test('parseArgs reads groups, values and negations', () => {
  const options = {
    verbose: { type: 'boolean', short: 'v' },
    file: { type: 'string', short: 'f', multiple: true },
    color: { type: 'boolean', default: true },
  };
  const args = ['-vfa', '--file=b', '--no-color', '--', '-x'];
  const { values, positionals } = util.parseArgs({ args, options, allowPositionals: true, allowNegative: true });
  assert.deepStrictEqual({ ...values }, { verbose: true, file: ['a', 'b'], color: false });
  assert.deepStrictEqual(positionals, ['-x']);
  assert.throws(() => util.parseArgs({ args: ['--what'], options }), { code: 'ERR_PARSE_ARGS_UNKNOWN_OPTION' });
  assert.throws(() => util.parseArgs({ args: ['-f', '-v'], options }), /ambiguous/);
});

test('MIMEType parses and quotes parameters', () => {
  const type = new util.MIMEType(' Text/HTML ; Charset="a\\"b" x;charset=c;empty=');
  assert.strictEqual(`${type}`, 'text/html;charset="a\\"b"');
  const paramsOf = (text) => Object.fromEntries(new util.MIMEType(`a/b;${text}`).params);
  assert.deepStrictEqual(paramsOf('bare;=x;a b=1;Semi=";"tail;none="";sp= x ;open="c\\\\d\\'), {
    semi: ';',
    none: '',
    sp: ' x',
    open: 'c\\d\\',
  });
  assert.throws(() => type.params.set('a', '\n'), { code: 'ERR_INVALID_MIME_SYNTAX' });
});

test('diff gives an edit that rebuilds both sides', () => {
  const { below, pick } = seeded('diff');
  const word = () => Array.from({ length: below(9) }, () => pick('abc'));
  for (let round = 0; round < 300; round++) {
    const [actual, expected] = [word(), word()];
    const side = (without) => util.diff(actual, expected).flatMap(([from, item]) => (from === without ? [] : item));
    assert.deepStrictEqual([side(-1), side(1)], [actual, expected]);
  }
  assert.deepStrictEqual(util.diff('ab', 'b'), [
    [1, 'a'],
    [0, 'b'],
  ]);
});

test('styleText resumes a style that ends inside the text', () => {
  const style = (format, text) => util.styleText(format, text, { validateStream: false });
  assert.strictEqual(style('red', `a${style('#0f0', 'b')}c`), '\x1b[31ma\x1b[38;2;0;255;0mb\x1b[31mc\x1b[39m');
  assert.throws(() => style('plaid', ''), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('getCallSites starts at its caller', function named() {
  const [{ functionName, scriptName }] = util.getCallSites(1);
  assert.deepStrictEqual([functionName, scriptName], ['named', __filename]);
});

test('punycode encodes labels both ways', () => {
  process.noDeprecation = true;
  const punycode = require('node:punycode');
  assert.strictEqual(punycode.toASCII('me@bücher.example'), 'me@xn--bcher-kva.example');
  for (const text of ['日本語', 'a-😀-é', '']) assert.strictEqual(punycode.decode(punycode.encode(text)), text);
  assert.throws(() => punycode.decode('a-!'), RangeError);
});

test('debounce serves a burst with one run', async () => {
  const debounced = util.debounce((value) => value, 1);
  assert.deepStrictEqual(await Promise.all([debounced(1), debounced(2)]), [2, 2]);
  const cancelled = debounced(3);
  debounced.cancel();
  await assert.rejects(cancelled, { name: 'AbortError' });
});

test('throttle queues calls up to a bound', async () => {
  const throttled = util.throttle((value) => value, 5, 1, { concurrency: 1, maxPending: 1 });
  const [first, second, third] = [1, 2, 3].map((value) => throttled(value));
  await assert.rejects(third, { code: 'ERR_THROTTLED' });
  assert.deepStrictEqual([await first, await second], [1, 2]);
});

test('aborted resolves when its signal aborts', async () => {
  const controller = new AbortController();
  const waiting = util.aborted(controller.signal, controller);
  controller.abort();
  assert.strictEqual((await waiting).type, 'abort');
});

test('a coded error names its code in its stack, and no validator', () => {
  assert.throws(() => util.promisify(1), { stack: /^TypeError \[ERR_INVALID_ARG_TYPE\]: .*\n {4}at \S*promisify / });
});

test('the default Error.prepareStackTrace can be wrapped', (t) => {
  const original = Error.prepareStackTrace;
  t.mock.method(Error, 'prepareStackTrace', (error, sites) => `wrapped ${original(error, sites.slice(0, 1))}`);
  assert.match(new Error('boom').stack, /^wrapped Error: boom\n {4}at .*util\.test\.js:\d+:\d+\)$/);
});

test('a coded error is of its class, and its stack starts where it was thrown', () => {
  const misuse = () => util.parseArgs({ args: ['--unknown'] });
  assert.throws(misuse, (error) => {
    assert.equal(Object.getPrototypeOf(error), TypeError.prototype);
    assert.match(
      error.stack,
      /^TypeError \[ERR_PARSE_ARGS_UNKNOWN_OPTION\]: .*\n {4}at .*parseArgs .*\n {4}at misuse /,
    );
    return true;
  });
});

test('kinds of object that V8 stores alike are told apart, however often they are asked about', () => {
  const samples = {
    isArrayBuffer: new ArrayBuffer(1),
    isSharedArrayBuffer: new SharedArrayBuffer(1),
    isNumberObject: Object(1),
    isStringObject: Object('a'),
    isDate: Object.setPrototypeOf(new Date(), null),
    isProxy: new Proxy(new Date(), {}),
    isMap: new Map(),
    isMapIterator: new Map().keys(),
    isPromise: Promise.resolve(),
  };
  const names = Object.keys(samples);
  const kindsOf = (value) => names.filter((name) => util.types[name](value));
  for (const name of [...names, ...names]) assert.deepEqual(kindsOf(samples[name]), [name]);
  for (const value of [1, 0.5, 'a', null, {}, Object.create(Date.prototype)]) assert.deepEqual(kindsOf(value), []);
});
