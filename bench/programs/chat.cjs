// A chat server of JSON lines over TCP, and twenty clients that each speak again on hearing themselves.
const { once } = require('node:events');
const net = require('node:net');
const readline = require('node:readline');

const CLIENTS = 20;
const messagesEach = process.argv[2] * 10;
const members = new Set();

const server = net.createServer({ noDelay: true }, (socket) => {
  members.add(socket.on('close', () => members.delete(socket)));
  if (members.size === CLIENTS) for (const member of members) member.write('{"number":0}\n');
  readline.createInterface({ input: socket }).on('line', (line) => {
    const stamped = `${JSON.stringify({ ...JSON.parse(line), room: 'général' })}\n`;
    for (const member of members) member.write(stamped);
  });
});

async function client(name) {
  const socket = net.connect({ port: server.address().port, host: '127.0.0.1', noDelay: true });
  let heard = 0;
  readline.createInterface({ input: socket }).on('line', (line) => {
    const { from = name, number } = JSON.parse(line);
    if (from === name && number < messagesEach) socket.write(`${JSON.stringify({ from, number: number + 1 })}\n`);
    if (heard++ === CLIENTS * messagesEach) socket.end();
  });
  await once(socket, 'close');
  return heard;
}

server.listen(0, '127.0.0.1', async () => {
  const heard = await Promise.all(Array.from({ length: CLIENTS }, (_, index) => client(`user-${index}`)));
  server.close();
  console.log(heard.join());
});
