// A JSON API with signed tokens, request ids in its log and SQLite behind it, and a client that places orders.
import { AsyncLocalStorage } from 'node:async_hooks';
import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { DatabaseSync } from 'node:sqlite';
import { json } from 'node:stream/consumers';

const database = new DatabaseSync(':memory:');
database.exec('CREATE TABLE orders (user TEXT, item TEXT, cents INTEGER); CREATE INDEX by_user ON orders (user)');
const insert = database.prepare('INSERT INTO orders VALUES (?, ?, ?)');
const balance = database.prepare('SELECT count(*) AS orders, sum(cents) AS cents FROM orders WHERE user = ?');
const sign = (user) => createHmac('sha256', 'secret').update(user).digest();
const requestId = new AsyncLocalStorage();

async function handle(req, res) {
  const [user, signature] = req.headers.authorization.slice('Bearer '.length).split('.');
  if (!timingSafeEqual(sign(user), Buffer.from(signature, 'base64url'))) return res.writeHead(401).end();
  for (const { item, cents } of await json(req)) insert.run(user, item, cents);
  console.log(JSON.stringify({ time: new Date(), id: requestId.getStore(), user, url: req.url }));
  res.writeHead(201, { 'content-type': 'application/json' }).end(JSON.stringify(balance.get(user)));
}

const server = http.createServer((req, res) => requestId.run(randomUUID(), handle, req, res));
await once(server.listen(0, '127.0.0.1'), 'listening');

async function customer(user) {
  const headers = { authorization: `Bearer ${user}.${sign(user).toString('base64url')}` };
  const options = { host: '127.0.0.1', port: server.address().port, path: '/orders', method: 'POST', headers };
  let answer;
  for (let order = 0; order < 20; order++) {
    const lines = ['tea', 'crème'].map((item) => ({ item, cents: order * item.length }));
    answer = await json((await once(http.request(options).end(JSON.stringify(lines)), 'response'))[0]);
  }
  return answer.cents;
}

let cents = 0;
for (let batch = 0; batch < process.argv[2]; batch++) {
  for (const spent of await Promise.all([...'abcdefgh'].map((name) => customer(name + batch)))) cents += spent;
}
server.close().closeAllConnections();
console.log(cents);
