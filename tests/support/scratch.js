const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

/** A folder that lasts as long as the test, filled from `{ 'a/b.txt': 'contents' }`. Gives a function that makes paths in it. */
function scratch(t, files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'rondo-test-')));
  t.after(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const at = (name = '') => path.join(root, name);
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), contents);
  }
  return at;
}

module.exports = { scratch };
