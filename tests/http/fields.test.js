const assert = require('node:assert/strict');
const { OutgoingMessage } = require('node:http');
const { test } = require('node:test');
const { seeded } = require('../support/random.js');

test('headers keep their order and values through any setting and removing, few or many', () => {
  const { below } = seeded('fields');
  for (const kinds of [10, 70, 300]) {
    const [message, model] = [new OutgoingMessage(), new Map()];
    for (let step = 0; step < 6000; step++) {
      const name = `x-${below(kinds)}`;
      // The list swells and shrinks by turns.
      if (below(10) < (step % 2000 < 1000 ? 2 : 9)) {
        message.removeHeader(name);
        model.delete(name);
      } else {
        message.setHeader(name, step);
        model.set(name, step);
      }
      assert.equal(message.getHeader(name), model.get(name));
      if (below(100) === 0) assert.deepEqual(Object.entries(message.getHeaders()), [...model]);
    }
  }
});

test('a list of any length is appended whole, even to itself', () => {
  const values = Array(200_000).fill('a');
  const message = new OutgoingMessage().setHeader('x', values).appendHeader('x', values);
  assert.equal(message.getHeader('x').length, 400_000);
});
