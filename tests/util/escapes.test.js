const assert = require('node:assert/strict');
const { test } = require('node:test');
const { stripVTControlCharacters: strip } = require('node:util');
const { seeded } = require('../support/random.js');

test('colours, movements, titles and links go, and the text stays', () => {
  assert.equal(strip('\x1b[1;38:5:196mé\x1b[0m \x9b2K名\x1b(B'), 'é 名');
  assert.equal(strip('\x1b]0;title\x07a\x1b]8;;https://example.test\x1b\\link\x1b]8;;\x9c'), 'alink');
  assert.equal(strip('\x1b[123456m \x1b[1; \x1b \x1b['), '6m ; \x1b \x1b[');
  assert.equal(strip('\u011b[0m\x1b[0m\ud800'), '\u011b[0m\ud800');
  assert.equal(strip(''), '');
});

test('random texts lose what the grammar of escapes matches', () => {
  const commandString = '(?:\x1b\\]|\x9d)[^\x07\x1b\x9c\x9d]*(?:\x07|\x1b\\\\|\x9c)';
  const controlSequence = '[\x1b\x9b][[\\]()#;?]*(?:\\d{1,4}(?:[;:]\\d{0,4})*)?[\\dA-PR-TZcf-nq-uy=><~]';
  const grammar = new RegExp(`${commandString}|${controlSequence}`, 'g');
  const { below, pick } = seeded('escapes');
  const pieces = [...'\x1b\x1b\x9b\x9c\x9d\x07[];;:\\?01', '\x1b[', '\x1b]', '234', 'plain '.repeat(25)];
  for (let round = 0; round < 20_000; round++) {
    const piece = () => (below(4) ? pick(pieces) : String.fromCharCode(below(round % 4 ? 0x100 : 0x200)));
    const text = `${Array.from({ length: below(16) }, piece).join('')}\x1b`;
    assert.equal(strip(text), text.replace(grammar, ''), JSON.stringify(text));
  }
});
