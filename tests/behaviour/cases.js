const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { promisify } = require('node:util');

/** Each program in `folder` must print what Node 26 printed, which is in the `.out` file beside it. */
exports.testCases = (folder) => {
  for (const file of fs.globSync('*.{cjs,mjs}', { cwd: folder })) {
    test(file, async () => {
      const options = { cwd: folder, env: { PATH: process.env.PATH }, timeout: 30_000 };
      const { stdout } = await promisify(execFile)(process.execPath, [file], options);
      assert.equal(stdout, fs.readFileSync(path.join(folder, `${path.parse(file).name}.out`), 'utf8'));
    });
  }
};
