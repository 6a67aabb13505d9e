// What the cases work on.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

/** About `size` characters of varied, compressible text, not all of it ASCII. */
function text(size) {
  const line = (number) => `{"id":${number * 7919},"name":"naïve ${(number * 104729).toString(36)}"}\n`;
  return Array.from({ length: Math.ceil(size / 24) }, (_, number) => line(number))
    .join('')
    .slice(0, size);
}

const bytes = (size) => Buffer.from(text(size)).subarray(0, size);
const records = (count) => Array.from({ length: count }, (_, id) => ({ id, name: `item ${id}`, tags: ['a', 'b'] }));

const range = (count) => Array.from({ length: count }, (_, index) => index);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** A case that repeats `work` on what `make` gives for the size. */
const on = (make, work) => async (size) => {
  const input = await make(size);
  return () => work(input);
};

/** A case that adds up `work(index)`, done as many times as the size. */
const times = (work) => (size) => () => {
  let total = 0;
  for (let index = 0; index < size; index++) total += work(index);
  return total;
};

/** The same for promises, all started at once. */
const together = (work) => on(range, (indexes) => Promise.all(indexes.map((index) => work(index))).then(sum));

/** Gives a case other sizes than its feature's. */
const sized = (sizes, prepare) => Object.assign(prepare, { sizes });

/** For a case whose garbage goes only in rare, long collections: each of its windows must hold its share of them. */
const inLongWindows = (prepare) => Object.assign(prepare, { slices: 20 });

let scratch;
function scratchFolder() {
  if (!scratch) {
    scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'rondo-bench-'));
    process.on('exit', () => fs.rmSync(scratch, { recursive: true }));
  }
  return fs.mkdtempSync(scratch + path.sep);
}

function certificate() {
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1';
  const pem = execFileSync('openssl', [...request.split(' '), '-keyout', '-'], { encoding: 'utf8', stdio: 'pipe' });
  const split = pem.indexOf('-----BEGIN CERTIFICATE');
  return { key: pem.slice(0, split), cert: pem.slice(split) };
}

/** Resolves with the port. */
const listen = (server) =>
  new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(server.address().port)));

/** Resolves with the number of bytes in a stream. */
const count = (stream) =>
  new Promise((resolve, reject) => {
    let length = 0;
    stream
      .on('data', (chunk) => (length += chunk.length))
      .on('end', () => resolve(length))
      .on('error', reject);
  });

module.exports = {
  bytes,
  certificate,
  count,
  inLongWindows,
  listen,
  on,
  range,
  records,
  scratchFolder,
  sized,
  sum,
  text,
  times,
  together,
};
