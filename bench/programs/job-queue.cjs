// Deals orders to two child processes, each job with a deadline and a context, and logs every result as JSON.
const { AsyncLocalStorage } = require('node:async_hooks');
const { fork } = require('node:child_process');
const { once } = require('node:events');

const context = new AsyncLocalStorage();

function* orders(count) {
  for (let id = 0; id < count; id++) {
    const lines = Array.from({ length: 1 + (id % 12) }, (_, at) => ({ sku: `${at}" pipe`, price: at * 1.25 + id }));
    yield { id, placedAt: new Date(1.7e12 + id * 977), lines };
  }
}

async function ask(child, order) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), 30_000);
  child.send(order);
  const [answer] = await once(child, 'message', { signal: deadline.signal });
  clearTimeout(timer);
  return JSON.stringify({ ...context.getStore(), ...answer });
}

async function main() {
  const [waiting, log] = [orders(process.argv[2] * 500), []];
  const work = async (child) => {
    for (const order of waiting) log[order.id] = await context.run({ job: order.id }, ask, child, order);
    child.disconnect();
  };
  await Promise.all([fork(__filename, ['child']), fork(__filename, ['child'])].map(work));
  log.forEach((line) => console.log(line));
}

function price({ placedAt, lines }) {
  const total = lines.reduce((sum, line) => sum + line.price, 0);
  process.send({ total: total.toFixed(2), dueAt: new Date(Date.parse(placedAt) + 864e5) });
}

if (process.argv[2] === 'child') process.on('message', price);
else main();
