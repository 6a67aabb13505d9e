// Packs the running binary into a relocatable archive: `cargo run --release -- scripts/package.js [FOLDER]`.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const notices = require('./packaging/notices.js');
const { root, run } = require('./packaging/run.js');

const FROM_CHECKOUT = ['LICENSE', 'README.md', 'SECURITY.md', 'docs', 'examples', 'types'];
/** Where the gallery keeps its users' accounts and its secret key. */
const PRIVATE = path.join(root, 'examples/gallery/data');
const NEUTRAL_PREFIX = '/usr/lib/rondo';

/** The conda environment of the shared V8, and the libraries that the binary loads from it. */
function findSharedSupply() {
  const loaded = [...run('ldd', process.execPath).matchAll(/=> (\/.+) \(/g)].map(([, file]) => path.normalize(file));
  const engine = loaded.find((file) => path.basename(file).startsWith('libnode.'));
  if (engine === undefined) return undefined;
  const folder = path.dirname(engine);
  return { prefix: path.dirname(folder), libraries: loaded.filter((file) => path.dirname(file) === folder) };
}

/**
 * The loader's search path and OpenSSL's configuration name the builder's own folder. On another machine anybody
 * might be able to create that, and so have code loaded. Slashes keep each string at its length.
 */
function withoutPrefix(bytes, prefix) {
  const neutral = NEUTRAL_PREFIX.padEnd(Buffer.byteLength(prefix), '/');
  for (let at = 0; (at = bytes.indexOf(prefix, at)) >= 0;) at += bytes.write(neutral, at);
  return bytes;
}

function fill(folder) {
  const supply = findSharedSupply();
  const addProgram = (from, to) => {
    const bytes = fs.readFileSync(from);
    fs.mkdirSync(path.dirname(path.join(folder, to)), { recursive: true });
    fs.writeFileSync(path.join(folder, to), supply ? withoutPrefix(bytes, supply.prefix) : bytes, { mode: 0o755 });
  };
  addProgram(process.execPath, 'bin/rondo');
  for (const library of supply?.libraries ?? []) addProgram(library, `lib/rondo/${path.basename(library)}`);
  for (const entry of FROM_CHECKOUT) {
    fs.cpSync(path.join(root, entry), path.join(folder, entry), { recursive: true, filter: (it) => it !== PRIVATE });
  }
  fs.writeFileSync(path.join(folder, 'NOTICES'), notices(supply));
}

function pack(destination) {
  const name = `rondo-${process.versions.rondo}-${process.platform}-${process.arch}`;
  const archive = path.resolve(destination, `${name}.tar.gz`);
  using staging = fs.mkdtempDisposableSync(path.join(os.tmpdir(), 'rondo-package-'));
  fill(path.join(staging.path, name));
  fs.mkdirSync(destination, { recursive: true });
  // Unpacked by root, the files must not belong to whoever has the builder's number there.
  run('tar', '-czf', archive, '--owner=0', '--group=0', '-C', staging.path, name);
  return archive;
}

console.log(pack(process.argv[2] ?? path.join(root, 'target')));
