const assert = require('node:assert/strict');
const { OutgoingMessage } = require('node:http');
const { test } = require('node:test');
const { seeded } = require('../support/random.js');
const { CLOSE, exchange, serve } = require('./support.js');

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

test('received headers are those of their lines, however the names repeat', async (t) => {
  const { below } = seeded('received');
  const special = ['Set-Cookie', 'set-cookie', 'Cookie', 'ETag', 'etag', '__proto__', 'constructor', '7', 'a', 'A'];
  const values = ['', 'x', ' \t padded\t ', 'caf\xe9: \xa0', 'long '.repeat(20)];
  const heads = Array.from({ length: 400 }, (_, index) =>
    Array.from({ length: below(index % 4 ? 8 : 100) }, (_, line) => [
      below(index % 8 ? 3 : 60) ? `X-${line}` : special[below(special.length)],
      values[below(values.length)],
    ]),
  );
  const model = (lines) => {
    const fields = new Map([['host', 'h']]);
    for (const [spelling, padded] of lines) {
      const [name, value] = [spelling.toLowerCase(), padded.replace(/^[ \t]+|[ \t]+$/g, '')];
      const earlier = fields.get(name);
      if (name === 'set-cookie') fields.set(name, [...(earlier ?? []), value]);
      else if (earlier === undefined) fields.set(name, value);
      else if (name !== 'etag') fields.set(name, earlier + (name === 'cookie' ? '; ' : ', ') + value);
    }
    fields.delete('__proto__');
    return Object.fromEntries(fields);
  };
  const text = (lines) => `GET / HTTP/1.1\r\nHost: h\r\n${lines.map((line) => `${line.join(':')}\r\n`).join('')}\r\n`;
  const received = [];
  const server = await serve(t, (req, res) => res.end(void received.push(req.headers)));
  await exchange(server, `${heads.map(text).join('')}GET / HTTP/1.1\r\nHost: h\r\n${CLOSE}\r\n`);
  heads.forEach((lines, index) => {
    assert.equal(Object.getPrototypeOf(received[index]), Object.prototype);
    assert.deepEqual(Object.entries(received[index]), Object.entries(model(lines)));
  });
});

test('a value is refused for a control character or a wide one, wherever it stands', () => {
  for (const code of [...Array(258).keys(), 0x10a, 0x2028]) {
    const isAllowed = code === 9 || (code >= 32 && code < 256 && code !== 127);
    for (const before of [0, 7, 31, 300]) {
      const value = `${'a'.repeat(before)}${String.fromCharCode(code)}${'b'.repeat(code % 40)}`;
      const set = () => new OutgoingMessage().setHeader('x', value).getHeader('x');
      if (isAllowed) assert.equal(set(), value);
      else assert.throws(set, { code: 'ERR_INVALID_CHAR' });
    }
  }
});

test('a head arrives whole, however many and long its fields are', async (t) => {
  const { below } = seeded('heads');
  let fields;
  const server = await serve(t, (request, response) => response.writeHead(204, fields).end());
  for (let round = 0; round < 300; round++) {
    // Text that was cut from a wide string stays wide.
    const value = () => (below(200) ? 'é-'.repeat(1 + below(round % 3 ? 8 : 60)) : `漢${'w'.repeat(20)}`.slice(1));
    fields = Array.from({ length: round % 50 }, (_, index) => [`x-${index}`, value()]);
    const lines = fields.map(([name, text]) => `${name}: ${text}\r\n`).join('');
    const answer = await exchange(server, `GET / HTTP/1.1\r\nHost: h\r\n${CLOSE}\r\n`);
    assert.equal(answer, `HTTP/1.1 204 No Content\r\n${lines}${CLOSE}\r\n`);
  }
});
