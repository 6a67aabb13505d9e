// Writes a compressed access log, reads it back line by line, and prints the busiest paths.
const fs = require('node:fs');
const os = require('node:os');
const readline = require('node:readline');
const { pipeline } = require('node:stream/promises');
const zlib = require('node:zlib');

function* entries(count) {
  for (let id = 0; id < count; id++) {
    const time = new Date(1.7e12 + id * 977).toISOString();
    yield `10.0.${id % 200}.${id % 13} ${time} "GET /shop/${(id * id) % 97}?q=caf%C3%A9+${id}" ${id % 50 ? 200 : 500}\n`;
  }
}

async function main() {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/log-`);
  await pipeline(entries(process.argv[2] * 2000), zlib.createGzip(), fs.createWriteStream(`${folder}/access.gz`));
  const paths = new Map();
  const input = fs.createReadStream(`${folder}/access.gz`).pipe(zlib.createGunzip());
  for await (const line of readline.createInterface({ input, crlfDelay: Infinity })) {
    const [, time, target, status] = /^\S+ (\S+) "GET (\S+)" (\d+)$/.exec(line);
    const { pathname, searchParams } = new URL(target, 'http://shop.example');
    const { hits = 0, failures = 0 } = paths.get(pathname) ?? {};
    const last = `${Date.parse(time)} ${searchParams.get('q')}`;
    paths.set(pathname, { hits: hits + 1, failures: failures + (status === '500'), last });
  }
  fs.rmSync(folder, { recursive: true });
  const busiest = [...paths].sort(([, one], [, other]) => other.hits - one.hits).slice(0, 10);
  console.table(Object.fromEntries(busiest));
  console.log(JSON.stringify(busiest));
}

main();
