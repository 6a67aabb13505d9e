// Server CPU for each request: `rondo bench/web/cpu.js [--node PATH] [--rounds N] [--seconds N] [--only REGEX]`.
// It needs `npm ci` in this folder, wrk, two cores, and a Node.js that has node:sqlite.

const { execFileSync } = require('node:child_process');
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const { parseArgs } = require('node:util');
const { folder, start } = require('./servers.js');

const defaults = { node: 'node', rounds: '3', seconds: '3', only: '' };
const options = Object.fromEntries(
  Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
);
const { node, rounds, seconds, only } = parseArgs({ options }).values;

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

async function main() {
  fs.writeFileSync(`${folder}/static/small.bin`, randomBytes(16 << 10));
  fs.writeFileSync(`${folder}/static/large.bin`, randomBytes(1 << 20));
  const table = {};
  for (const row of ROWS.filter(({ name }) => new RegExp(only).test(name))) {
    const commands = [
      [process.execPath, 'app.js', 'web'],
      [node, 'app.js', 'express'],
      ...(row.hasBare ? [[process.execPath, 'bare.js']] : []),
    ];
    const samples = commands.map(() => []);
    for (let round = 0; round < rounds; round++) {
      for (const [index, command] of commands.entries()) samples[index].push(await measure(row, command));
    }
    const [web, express, bare] = samples.map((times) => times.sort((one, other) => one - other)[times.length >> 1]);
    const figures = {
      'rondo:web µs': web,
      'Express µs': express,
      'of Express': web / express,
      ...(bare && { 'node:http µs': bare, 'of node:http': web / bare }),
    };
    table[row.name] = Object.fromEntries(
      Object.entries(figures).map(([name, value]) => [name, Number(value.toFixed(2))]),
    );
  }
  console.table(table);
}

main();
