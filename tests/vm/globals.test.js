const assert = require('node:assert/strict');
const { test } = require('node:test');
const vm = require('node:vm');

const filled = (count, object = {}) => {
  for (let index = 0; index < count; index++) object[`filler${index}`] = index;
  return object;
};

const SANDBOXES = {
  'a few fields': () => ({}),
  'many fields': () => ({ ...filled(60) }),
  'a dictionary': () => filled(2000),
  'no prototype': () => Object.create(null),
  'an instance': () => new (class Sandbox {})(),
  'an array': () => [],
  'a proxy': () => new Proxy({}, {}),
};

for (const [kind, make] of Object.entries(SANDBOXES)) {
  test(`a variable follows each change to a sandbox with ${kind}`, () => {
    const sandbox = vm.createContext(make());
    const [read, write, ownMath] = vm.runInContext('[() => Math, (value) => { Math = value; }, Math]', sandbox);
    const expect = (value) => {
      for (let round = 0; round < 50; round++) assert.equal(read(), value);
    };
    sandbox.Math = ownMath;
    expect(ownMath);
    for (const value of [1, 1.5, 2.5, 'text', undefined, null, 1n, Symbol.iterator, {}, new Proxy({}, {}), test]) {
      sandbox.Math = value;
      expect(value);
      write(0);
      assert.equal(sandbox.Math, 0);
      write(value);
      assert.equal(sandbox.Math, value);
      expect(value);
    }
    Object.defineProperty(sandbox, 'Math', { value: 'fixed', writable: false });
    write('changed');
    expect('fixed');
    const written = [];
    Object.defineProperty(sandbox, 'Math', { get: () => 'got', set: written.push.bind(written) });
    write('set');
    expect('got');
    assert.deepEqual(written, ['set']);
  });
}

test("a sandbox's prototypes come before the built-ins", () => {
  const parent = {};
  const sandbox = vm.createContext(Object.create(Object.create(parent)));
  const read = vm.runInContext('() => JSON', sandbox);
  const builtIn = read();
  assert.equal(String(builtIn), '[object JSON]');
  assert.notEqual(builtIn, JSON);
  parent.JSON = 'inherited';
  assert.equal(read(), 'inherited');
  delete parent.JSON;
  assert.equal(read(), builtIn);
  assert.equal(vm.runInContext('toString', sandbox), Object.prototype.toString);
});

test('a number that was read keeps its value when the variable changes', () => {
  const sandbox = vm.createContext({ ratio: 0.5 });
  const read = vm.runInContext('() => [ratio, ""]', sandbox);
  const seen = [];
  for (let step = 0; step < 100; step++) {
    seen.push(read());
    sandbox.ratio += 1;
  }
  assert.deepEqual(
    seen.map(([ratio]) => ratio),
    seen.map((_, step) => step + 0.5),
  );
});

test('the sandbox itself reads as the global object', () => {
  const sandbox = vm.createContext({});
  sandbox.window = sandbox;
  assert.equal(vm.runInContext('window === globalThis && window.window === this', sandbox), true);
});

test('among many variables, the deleted are gone and the others stay', () => {
  const sandbox = vm.createContext({});
  const [declare, remove, read] = vm.runInContext(
    '[(name) => (0, eval)(`var ${name} = "${name}"`), (name) => delete this[name], (name) => this[name]]',
    sandbox,
  );
  const names = Object.keys(filled(600));
  names.forEach((name) => declare(name));
  // Every third is gone from both objects, and the next lives on in the context alone.
  names.forEach((name, index) => (index % 3 === 0 ? remove(name) : index % 3 === 1 && delete sandbox[name]));
  assert.deepEqual(
    names.map(read),
    names.map((name, index) => (index % 3 === 0 ? undefined : name)),
  );
  assert.equal(vm.runInContext('delete this.Map; typeof Map', sandbox), 'undefined');
});

test('a variable that was never declared goes when the sandbox loses it', () => {
  const definition = 'Object.defineProperty(this, "x", { value: 1, configurable: true, writable: true })';
  const isLeftBy = (source, key = 'x') => {
    const sandbox = vm.createContext({});
    vm.runInContext(source, sandbox);
    assert.ok(Object.hasOwn(sandbox, key) && delete sandbox[key]);
    return vm.runInContext(`"${key}" in this`, sandbox);
  };
  for (const source of ['x = 1', 'x = 1; x = 2', 'x = 1; x = () => {}', '"use strict"; this.x = 1', definition]) {
    assert.equal(isLeftBy(source), false, source);
  }
  assert.equal(isLeftBy('this[0] = 1; this[0] = 2', 0), false);
  for (const source of ['var x = 1', 'function x() {}']) assert.equal(isLeftBy(source), true, source);
});

test('a definition that the sandbox refuses throws', () => {
  const sandbox = vm.createContext(Object.defineProperty({}, 'fixed', { value: 1 }));
  const redefine = () => vm.runInContext('Object.defineProperty(this, "fixed", { value: 2 })', sandbox);
  assert.throws(redefine, { name: 'TypeError', message: 'Cannot redefine property: fixed' });
});

test('what a closed sandbox cannot take stays in the context', () => {
  const source = 'x = 1; this[0] = 2; [x, this[0]].join()';
  assert.equal(vm.runInNewContext(source, Object.preventExtensions({})), '1,2');
});

test('strict code cannot assign to a constant that the context defined', () => {
  const source = '"use strict"; Object.defineProperty(this, "x", { value: 1 }); x = 2';
  assert.throws(() => vm.runInNewContext(source), { message: /^Cannot assign to read only property 'x'/ });
});
