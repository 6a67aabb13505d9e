const { execFileSync } = require('node:child_process');
const path = require('node:path');

const root = path.join(__dirname, '../..');
// Cargo sets a library path, which would hide where the binary finds its libraries by itself.
const env = { ...process.env, LD_LIBRARY_PATH: '' };

/** What a program prints, when it is run in the checkout. */
const run = (program, ...words) =>
  execFileSync(program, words, { cwd: root, env, encoding: 'utf8', maxBuffer: Infinity });

module.exports = { root, run };
