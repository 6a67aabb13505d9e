const fs = require('node:fs');
const path = require('node:path');
const { promisify } = require('node:util');
const { bytes, count, scratchFolder } = require('../inputs.cjs');

const onFile = (work) => (size) => {
  const [file, content] = [path.join(scratchFolder(), 'file'), bytes(size)];
  fs.writeFileSync(file, content);
  return () => work(file, content);
};

exports.sizes = [2000, 4_000_000];
exports.cases = {
  'read-sync': onFile((file) => fs.readFileSync(file).length),
  'read-callback': onFile(async (file) => (await promisify(fs.readFile)(file)).length),
  'read-promise': onFile(async (file) => (await fs.promises.readFile(file, 'utf8')).length),
  'read-stream': onFile((file) => count(fs.createReadStream(file))),
  'write-sync': onFile((file, content) => fs.writeFileSync(file, content)),
  'write-promise': onFile((file, content) => fs.promises.writeFile(file, content)),
};
