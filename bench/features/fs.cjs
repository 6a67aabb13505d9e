// The size is a file's length, or a number of files.
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const { pipeline } = require('node:stream/promises');
const { promisify } = require('node:util');
const { bytes, count, range, scratchFolder, sized, sum } = require('../inputs.cjs');

const [readFile, writeFile, stat] = [fs.readFile, fs.writeFile, fs.stat].map(promisify);

const onFile = (work) => (size) => {
  const [file, content] = [path.join(scratchFolder(), 'file'), bytes(size)];
  fs.writeFileSync(file, content);
  return () => work(file, content);
};

const toNewFile = (write) =>
  onFile(async (source, content) => {
    const file = `${source}.new`;
    await write(file, content, source);
    const { size } = fs.statSync(file);
    fs.unlinkSync(file);
    return size;
  });

const onTree = (work) =>
  sized([10, 200], (size) => {
    const folder = scratchFolder();
    const files = range(size).map((index) => path.join(folder, `folder-${Math.floor(index / 10)}`, `${index}.txt`));
    for (const file of files) {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, 'content');
    }
    return () => work(files, folder);
  });

const sizesOf = (stats) => sum(stats.map(({ size }) => size));

exports.sizes = [2000, 2_000_000];
exports.cases = {
  'read-sync': onFile((file) => fs.readFileSync(file).length),
  'read-callback': onFile(async (file) => (await readFile(file)).length),
  'read-promise': onFile(async (file) => (await fs.promises.readFile(file, 'utf8')).length),
  'read-stream': onFile((file) => count(fs.createReadStream(file))),
  'read-handle': onFile(async (file, content) => {
    const handle = await fs.promises.open(file);
    const { bytesRead } = await handle.read(content, 0, content.length, 0);
    await handle.close();
    return bytesRead;
  }),
  'read-lines': onFile(async (file) => {
    let length = 0;
    for await (const line of readline.createInterface({ input: fs.createReadStream(file) })) length += line.length;
    return length;
  }),
  'write-sync': toNewFile((file, content) => fs.writeFileSync(file, content)),
  'write-callback': toNewFile((file, content) => writeFile(file, content)),
  'write-promise': toNewFile((file, content) => fs.promises.writeFile(file, content)),
  'copy-stream': toNewFile((file, _, source) => pipeline(fs.createReadStream(source), fs.createWriteStream(file))),
  // Some file systems flush a file that is replaced, so this is mostly the disk's time.
  overwrite: onFile((file, content) => fs.promises.writeFile(file, content).then(() => fs.statSync(file).size)),
  'stat-sync': onTree((files) => sizesOf(files.map((file) => fs.statSync(file)))),
  'stat-callback': onTree((files) => Promise.all(files.map((file) => stat(file))).then(sizesOf)),
  'stat-promise': onTree((files) => Promise.all(files.map((file) => fs.promises.stat(file))).then(sizesOf)),
  missing: onTree((files) =>
    Promise.all(files.map((file) => fs.promises.access(`${file}~`).catch(({ code }) => code.length))).then(sum),
  ),
  realpath: onTree((files) => files.filter((file) => fs.realpathSync(file).endsWith('1.txt')).length),
  readdir: onTree((_, folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true }).length),
  glob: onTree((_, cwd) => fs.globSync('**/*1.txt', { cwd }).length),
  'copy-and-remove': onTree(async (_, folder) => {
    await fs.promises.cp(folder, `${folder}.copy`, { recursive: true });
    const { length } = await fs.promises.readdir(`${folder}.copy`);
    await fs.promises.rm(`${folder}.copy`, { recursive: true });
    return length;
  }),
};
