// The size is a number of calls into an addon.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const { scratchFolder, times, together } = require('../inputs.cjs');

function loadAddon() {
  // A run of the suite has a temporary folder of its own, where one build serves every case.
  const file = `${process.env.BENCH_PACKAGES ? os.tmpdir() : scratchFolder()}/addon.node`;
  if (!fs.existsSync(file)) execFileSync('cc', ['-O2', '-shared', '-fPIC', '-o', file, `${__dirname}/parts/addon.c`]);
  return require(file);
}

let addon;
const withAddon = (prepare) => (size) => {
  addon ??= loadAddon();
  return prepare(size);
};
const calls = (work) => withAddon(times(work));
const [buffer, increment] = [Buffer.alloc(1000, 7), (value) => value + 1];

exports.sizes = [10, 2000];
exports.cases = {
  numbers: calls((index) => addon.add(index, 0.5)),
  strings: calls(() => addon.copyText('a short piece of text').length),
  objects: calls((index) => addon.swap({ x: 1, y: index }).x),
  callbacks: calls((index) => addon.callBack(increment, index)),
  buffers: calls(() => addon.lastByte(buffer)),
  wrap: calls((index) => addon.unwrap(addon.wrap({}, index))),
  'async-work': withAddon(together((index) => addon.doubleLater(index))),
};
