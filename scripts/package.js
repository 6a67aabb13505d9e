// Packs the running binary into a relocatable archive: `cargo run --release -- scripts/package.js [FOLDER]`.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const root = path.join(__dirname, '..');
// Cargo sets a library path, which would hide where the binary finds its libraries by itself.
const env = { ...process.env, LD_LIBRARY_PATH: '' };
const run = (program, ...args) =>
  execFileSync(program, args, { cwd: root, env, encoding: 'utf8', maxBuffer: Infinity });

function noticesIn(folder, title, isNotice) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = files
    .filter((file) => file.isFile() && isNotice(file.name))
    .map((it) => path.join(it.parentPath, it.name));
  const texts = new Set(paths.map((file) => fs.readFileSync(file, 'utf8').trim()));
  return [`${'='.repeat(80)}\n${title}`, ...texts].join('\n\n');
}

/** The licences of the crates that are linked in, with those of the C code that they carry. */
function crateNotices() {
  const linked = new Set(
    run('cargo', 'tree', '-p', 'rondo', '-e', 'normal,no-proc-macro', '--prefix', 'none').match(/^\S+ v\S+/gm),
  );
  const host = /host: (.*)/.exec(run('rustc', '-vV'))[1];
  const { packages } = JSON.parse(run('cargo', 'metadata', '--format-version', '1', '--filter-platform', host));
  const isNotice = (name) => /^(licen[cs]e|copying|notice)(?!.*\.(rs|py|h|cc?)$)/i.test(name);
  return packages
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map((it) => noticesIn(path.dirname(it.manifest_path), `${it.name} ${it.version} (${it.license})`, isNotice));
}

/** The libraries of the shared V8 supply; none with the static one. The system's own stay where they are. */
function suppliedLibraries() {
  const loaded = [...run('ldd', process.execPath).matchAll(/=> (\/.+) \(/g)].map(([, file]) => path.normalize(file));
  const engine = loaded.find((file) => path.basename(file).startsWith('libnode.'));
  return engine ? loaded.filter((file) => path.dirname(file) === path.dirname(engine)) : [];
}

function libraryNotices(libraries) {
  if (libraries.length === 0) return [];
  const records = path.join(libraries[0], '../../conda-meta');
  const shipped = new Set(libraries.map((file) => `lib/${path.basename(file)}`));
  return fs
    .globSync('*.json', { cwd: records })
    .map((name) => JSON.parse(fs.readFileSync(path.join(records, name))))
    .filter(({ files }) => files.some((file) => shipped.has(file)))
    .map(({ name, version, license, extracted_package_dir: folder }) => {
      const licences = [path.join(folder, 'info/licenses'), path.join(folder, 'share/licenses')].find(fs.existsSync);
      const title = `${name} ${version} (${license})`;
      return licences ? noticesIn(licences, title, () => true) : `${'='.repeat(80)}\n${title}`;
    });
}

const name = `rondo-${process.versions.rondo}-${process.platform}-${process.arch}`;
const output = path.resolve(process.argv[2] ?? path.join(root, 'target'));
const staging = fs.mkdtempSync(path.join(os.tmpdir(), 'rondo-package-'));
const add = (from, to) => fs.cpSync(fs.realpathSync(from), path.join(staging, name, to), { recursive: true });
try {
  const libraries = suppliedLibraries();
  add(process.execPath, 'bin/rondo');
  for (const library of libraries) add(library, `lib/rondo/${path.basename(library)}`);
  for (const entry of ['LICENSE', 'README.md', 'docs', 'examples', 'types']) add(path.join(root, entry), entry);
  const notices = [...crateNotices(), ...libraryNotices(libraries)];
  fs.writeFileSync(path.join(staging, name, 'NOTICES'), `${notices.join('\n\n')}\n`);
  fs.mkdirSync(output, { recursive: true });
  run('tar', '-czf', path.join(output, `${name}.tar.gz`), '-C', staging, name);
  console.log(path.join(output, `${name}.tar.gz`));
} finally {
  fs.rmSync(staging, { recursive: true });
}
