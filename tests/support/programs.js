const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');

/** Runs Rondo to its end, with text for output. */
function rondo(words, options) {
  return spawnSync(process.execPath, words, { encoding: 'utf8', timeout: 60_000, ...options });
}

/** Runs a function as a program. */
function program(body, flags = []) {
  return rondo([...flags, '-e', `(${body})()`]);
}

/** What Rondo prints, in a run that must succeed. */
function outputOf(words, options) {
  const { status, stdout, stderr } = rondo(words, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

module.exports = { outputOf, program, rondo };
