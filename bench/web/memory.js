// How much a 2 GB upload and a 2 GB download each add to the server's peak memory: `rondo bench/web/memory.js`.
// It needs curl, and 2 GB free in the temporary folder. It fails at 32 MB.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { folder, start } = require('./servers.js');

const SIZE = 2 ** 31;
const LIMIT = 32;

const megabytes = (pid, name) =>
  Number(new RegExp(`${name}:\\s*(\\d+)`).exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
const curl = (...values) => execFileSync('curl', ['-sS', '--fail', ...values], { encoding: 'utf8' });

const TRANSFERS = {
  upload: (url, name) => JSON.parse(curl('-F', `file=@${folder}/static/${name}`, `${url}/upload`)).size,
  download: (url, name) => Number(curl('-o', '/dev/null', '-w', '%{size_download}', `${url}/static/${name}`)),
};

async function main() {
  for (const name of ['small', 'huge']) fs.writeFileSync(`${folder}/static/${name}`, 'x');
  fs.truncateSync(`${folder}/static/huge`, SIZE);
  for (const [name, transfer] of Object.entries(TRANSFERS)) {
    using server = await start([process.execPath], 'app.js', 'web');
    transfer(server.url, 'small');
    const before = megabytes(server.pid, 'VmRSS');
    if (transfer(server.url, 'huge') !== SIZE) throw new Error(`the ${name} was not whole`);
    const added = megabytes(server.pid, 'VmHWM') - before;
    console.log(`2 GB ${name}: ${added.toFixed(1)} MB added`);
    if (added >= LIMIT) process.exitCode = 1;
  }
}

main();
