// A file of node:test suites, with hooks, mocks and assertions.
const assert = require('node:assert/strict');
const { beforeEach, describe, it } = require('node:test');

let passed = 0;
process.on('exit', () => require('node:fs').writeSync(1, `\n${passed} passed\n`));

for (let suite = 0; suite < process.argv[2] * 20; suite++) {
  describe(`basket ${suite}`, () => {
    let basket;
    beforeEach(() => {
      basket = { lines: new Map(), add: (name, count) => basket.lines.set(name, { count, added: new Date(suite) }) };
    });
    it('keeps what is added', () => {
      basket.add('tea', 2);
      assert.deepEqual(basket.lines, new Map([['tea', { count: 2, added: new Date(suite) }]]));
      passed++;
    });
    it('tells its listener', (t) => {
      const { mock } = t.mock.method(basket, 'add');
      basket.add('milk', 1);
      assert.deepEqual(mock.calls[0].arguments, ['milk', 1]);
      passed++;
    });
    it('refuses what it cannot do', async () => {
      assert.throws(() => basket.remove('tea'), TypeError);
      await assert.rejects(Promise.reject(new RangeError('empty')), { message: /empty/ });
      passed++;
    });
  });
}
