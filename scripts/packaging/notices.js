// The licence notices of everything in the archive that is not Rondo's own.
const fs = require('node:fs');
const path = require('node:path');
const { run } = require('./run.js');

const LICENCE_FILE = /^(licen[cs]e|copying|notice)(?!.*\.(rs|py|h|cc?)$)/i;

const RUST = ['The Rust standard library', 'MIT OR Apache-2.0', 'The Rust Project Developers'];
/** What the static archive of V8 holds. Neither it nor the `v8` crate comes with a licence file. */
const STATIC_V8 = [
  ['V8', 'BSD-3-Clause', 'the V8 project authors'],
  ['Abseil', 'Apache-2.0', 'The Abseil Authors'],
  ['Dragonbox', 'Apache-2.0 WITH LLVM-exception OR BSL-1.0', 'Junekey Jeon'],
  ['fast_float', 'Apache-2.0 OR MIT OR BSL-1.0', 'The fast_float authors'],
  ['FP16', 'MIT', 'Facebook Inc., Georgia Institute of Technology, Google LLC and Fabian Giesen'],
  ['Highway', 'Apache-2.0', 'Google LLC'],
  ['ICU', 'Unicode-3.0', 'Unicode, Inc.'],
  ['libc++, libc++abi and LLVM libc', 'Apache-2.0 WITH LLVM-exception', 'the LLVM Project'],
  ['rapidhash', 'BSD-2-Clause', 'Nicolas De Carli'],
  ['simdutf', 'Apache-2.0 OR MIT', 'The simdutf authors'],
  ["V8's UTF-8 decoder", 'MIT', 'Bjoern Hoehrmann'],
];
const STATIC_V8_TRIGONOMETRY = [
  "glibc's sine and cosine, in V8",
  'LGPL-2.1-or-later',
  [
    'Copyright (c) Free Software Foundation, Inc.\nTerms: https://www.gnu.org/licenses/old-licenses/lgpl-2.1.txt',
    'Source: v8/third_party/glibc in the `v8` crate.',
  ],
];

const section = (name, licence, texts) => [`${'='.repeat(80)}\n${name} (${licence})`, ...texts].join('\n\n');

const shortNotice = (name, licence, holders) =>
  section(name, licence, [`Copyright (c) ${holders}.\nThe terms of its licence stand in full elsewhere in this file.`]);

function textsIn(folder, isWanted = () => true) {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile() && isWanted(entry.name));
  return [...new Set(files.map((file) => fs.readFileSync(path.join(file.parentPath, file.name), 'utf8').trim()))];
}

/** With those of the C code that the crate carries. */
function crateNotice({ name, version, license, authors, manifest_path: manifest }) {
  const texts = textsIn(path.dirname(manifest), (file) => LICENCE_FILE.test(file));
  if (texts.length > 0) return section(`${name} ${version}`, license, texts);
  return shortNotice(`${name} ${version}`, license, authors.join(', ') || `the authors of ${name}`);
}

function linkedCrates() {
  const tree = run('cargo', 'tree', '-p', 'rondo', '-e', 'normal,no-proc-macro', '--prefix', 'none');
  const linked = new Set(tree.match(/^\S+ v\S+/gm));
  const host = /host: (.*)/.exec(run('rustc', '-vV'))[1];
  const { packages } = JSON.parse(run('cargo', 'metadata', '--format-version', '1', '--filter-platform', host));
  return packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`));
}

function condaNotice({ name, version, license, extracted_package_dir: unpacked }) {
  const folder = ['info/licenses', 'share/licenses'].map((it) => path.join(unpacked, it)).find(fs.existsSync);
  if (!folder) throw new Error(`conda's cache has lost the licence of ${name}; remove V8's folder and build again`);
  return section(`${name} ${version}`, license, textsIn(folder));
}

function condaPackages({ prefix, libraries }) {
  const shipped = new Set(libraries.map((file) => `lib/${path.basename(file)}`));
  return fs
    .globSync('conda-meta/*.json', { cwd: prefix })
    .map((record) => JSON.parse(fs.readFileSync(path.join(prefix, record))))
    .filter(({ files }) => files.some((file) => shipped.has(file)));
}

/** `sharedSupply` is undefined with the static V8. */
module.exports = function notices(sharedSupply) {
  const ofEngine = sharedSupply
    ? condaPackages(sharedSupply).map(condaNotice)
    : [...STATIC_V8.map((component) => shortNotice(...component)), section(...STATIC_V8_TRIGONOMETRY)];
  return `${[shortNotice(...RUST), ...ofEngine, ...linkedCrates().map(crateNotice)].join('\n\n')}\n`;
};
