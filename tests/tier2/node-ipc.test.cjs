// Rondo speaks Node's wire format: each forks the other. `node` is the real one, from PATH.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');
const { converse } = require('../child/fixtures/conversation.js');

const node = execFileSync('node', ['-p', 'process.versions.rondo ? "" : process.execPath'], {
  encoding: 'utf8',
}).trim();
assert.ok(node, '`node` on PATH must be Node.js');

for (const serialization of ['json', 'advanced']) {
  test(`a Rondo parent and a Node child agree in ${serialization}`, () => converse(node, serialization));

  test(`a Node parent and a Rondo child agree in ${serialization}`, () => {
    const parent = [require.resolve('../child/fixtures/conversation.js'), process.execPath, serialization];
    assert.equal(execFileSync(node, parent, { encoding: 'utf8', timeout: 30_000 }), 'agreed\n');
  });
}
