// Times every case of features/ on this runtime and its peers: `rondo bench/run.js [--only REGEX] [--rounds N]`.
// The peers come from `npm ci` in this folder, or from the node_modules named by --peers.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');

const { values: options } = parseArgs({
  options: {
    only: { type: 'string', default: '' },
    rounds: { type: 'string', default: '3' },
    peers: { type: 'string', default: path.join(__dirname, 'node_modules') },
  },
});
if (!fs.existsSync(options.peers)) throw new Error(`${options.peers} is missing: run npm ci in ${__dirname}`);

const runtimes = {
  node: [path.join(options.peers, 'node/bin/node')],
  bun: [path.join(options.peers, 'bun/bin/bun.exe')],
  deno: [path.join(options.peers, 'deno/deno'), 'run', '-A'],
  rondo: [process.execPath],
};

/** `undefined` if the runtime fails or hangs. */
function sample([program, ...flags], words) {
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' };
  const command = [...flags, path.join(__dirname, 'measure.cjs'), ...words];
  const { status, stdout } = spawnSync(program, command, {
    env,
    encoding: 'utf8',
    timeout: 30_000,
    maxBuffer: Infinity,
  });
  return status === 0 ? JSON.parse(stdout.slice(stdout.lastIndexOf('\n', stdout.length - 2) + 1)) : undefined;
}

/** The median for each runtime. One whose result differs from Node's has no figure. */
function compare(words) {
  const rounds = Array.from({ length: Number(options.rounds) }, () =>
    Object.values(runtimes).map((it) => sample(it, words)),
  );
  return Object.keys(runtimes).map((_, column) => {
    const times = rounds.map((round) =>
      round[column]?.result === round[0]?.result ? round[column]?.microseconds : undefined,
    );
    return times.includes(undefined) ? undefined : times.sort((a, b) => a - b)[times.length >> 1];
  });
}

const print = (label, cells) => console.log(label.padEnd(38) + cells.map((cell) => cell.padStart(10)).join(''));

print('µs an operation', [...Object.keys(runtimes), 'x node', 'x best']);
for (const file of fs.readdirSync(path.join(__dirname, 'features'))) {
  const feature = path.basename(file, '.cjs');
  const { sizes, cases } = require(`./features/${file}`);
  for (const [name, size] of Object.keys(cases).flatMap((name) => sizes.map((size) => [name, size]))) {
    const label = `${feature} ${name} ${size}`;
    if (!new RegExp(options.only).test(label)) continue;
    const times = compare([feature, name, String(size)]);
    const [node, ours, best] = [times[0], times.at(-1), Math.min(...times.slice(0, -1).filter(Boolean))];
    print(
      label,
      [...times, node / ours, best / ours].map((figure) => (figure ? figure.toFixed(2) : 'failed')),
    );
  }
}
