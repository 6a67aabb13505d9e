// Server CPU for each request, beside Express on each peer and Bun.serve:
//
//   rondo bench/web/cpu.js [--only REGEX] [--against node,bun,deno] [--rounds N] [--seconds N] [--peers NODE_MODULES]
//
// It needs `npm ci` in this folder and in its parent (or --peers), wrk and two cores.

const { execFileSync } = require('node:child_process');
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const { parseArgs } = require('node:util');
const { findRuntimes } = require('../runtimes.js');
const { folder, start } = require('./servers.js');

const defaults = {
  against: 'node,bun,deno',
  peers: `${__dirname}/../node_modules`,
  rounds: '3',
  seconds: '3',
  only: '',
};
const options = Object.fromEntries(
  Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
);
const { against, peers, rounds, seconds, only } = parseArgs({ options }).values;
const others = findRuntimes(peers, against.split(',')).filter(({ name }) => name !== 'ours');
const bun = others.find(({ name }) => name === 'bun');

const uploadOf = (size) =>
  `wrk.method = "POST"; wrk.headers["Content-Type"] = "multipart/form-data; boundary=boundary"
   wrk.body = '--boundary\\r\\nContent-Disposition: form-data; name="file"; filename="a.bin"\\r\\n\\r\\n'
     .. string.rep("0123456789abcdef", ${size / 16}) .. "\\r\\n--boundary--\\r\\n"`;

const ROWS = [
  { name: 'JSON route with a parameter', path: '/users/42', hasBare: true },
  { name: 'static file, 16 kB', path: '/static/small.bin' },
  { name: 'static file, 1 MB', path: '/static/large.bin' },
  { name: 'page, session read', path: '/page' },
  { name: 'page, session changed', path: '/count' },
  { name: 'upload, 64 kB', path: '/upload', script: uploadOf(64 << 10) },
  { name: 'upload, 2 MB', path: '/upload', script: uploadOf(2 << 20) },
];

/** Of all its threads, in microseconds. */
function cpuTime(pid) {
  const ofThread = (id) => Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8')) / 1000;
  return fs.readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + ofThread(id), 0);
}

function load(url, duration) {
  const command = [
    '-c',
    '1',
    'wrk',
    '-t1',
    '-c32',
    `-d${duration}s`,
    '--timeout',
    '10s',
    '-s',
    `${folder}/request.lua`,
    url,
  ];
  const report = execFileSync('taskset', command, { encoding: 'utf8' });
  if (/Non-2xx|Socket errors/.test(report)) throw new Error(report);
  return Number(/(\d+) requests in/.exec(report)[1]);
}

async function measure({ path, script = '' }, command) {
  using server = await start(...command);
  const probe = await fetch(server.url + (script ? '/users/1' : path));
  await probe.bytes();
  const cookie = probe.headers.get('set-cookie')?.split(';')[0];
  fs.writeFileSync(`${folder}/request.lua`, cookie ? `wrk.headers["Cookie"] = "${cookie}"` : script);
  load(server.url + path, 2);
  const before = cpuTime(server.pid);
  const requests = load(server.url + path, seconds);
  return (cpuTime(server.pid) - before) / requests;
}

function serversFor({ hasBare }) {
  return Object.entries({
    'rondo:web': [[process.execPath], 'app.js', 'web'],
    ...Object.fromEntries(others.map(({ name, command }) => [`Express, ${name}`, [command, 'app.js', 'express']])),
    ...(hasBare && { 'node:http': [[process.execPath], 'bare.js'] }),
    ...(hasBare && bun && { 'Bun.serve': [bun.command, 'bun-serve.js'] }),
  });
}

/** The median of each server's rounds, in microseconds, and ours as a share of the others'. */
async function compare(row) {
  const servers = serversFor(row);
  const samples = servers.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, [, command]] of servers.entries()) samples[index].push(await measure(row, command));
  }
  const median = (times) => times.sort((one, other) => one - other)[times.length >> 1];
  const figures = Object.fromEntries(servers.map(([name], index) => [name, median(samples[index])]));
  figures['of best Express'] =
    figures['rondo:web'] / Math.min(...others.map(({ name }) => figures[`Express, ${name}`]));
  if ('Bun.serve' in figures) figures['of Bun.serve'] = figures['rondo:web'] / figures['Bun.serve'];
  return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toFixed(2))]));
}

async function main() {
  fs.writeFileSync(`${folder}/static/small.bin`, randomBytes(16 << 10));
  fs.writeFileSync(`${folder}/static/large.bin`, randomBytes(1 << 20));
  const table = {};
  for (const row of ROWS.filter(({ name }) => new RegExp(only).test(name))) table[row.name] = await compare(row);
  console.table(table);
}

main();
