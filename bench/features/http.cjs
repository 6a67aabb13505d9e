// Client and server share the process. An operation is one exchange, on a kept connection unless it says otherwise.
const http = require('node:http');
const http2 = require('node:http2');
const https = require('node:https');
const { bytes, certificate, count, listen, range, sized, sum, text } = require('../inputs.cjs');

const host = '127.0.0.1';
const ask = (client, options, body) =>
  new Promise((resolve) => client.request({ host, ...options }, resolve).end(body)).then(count);

function whole(size) {
  const body = bytes(size);
  return (req, res) => res.end(body);
}

function inPieces(size) {
  const piece = bytes(size / 20);
  return (req, res) => {
    for (let sent = 0; sent < 20; sent++) res.write(piece);
    res.end();
  };
}

const swallow = (req, res) => count(req).then((length) => res.end(String(length)));

async function secure(size, keepAlive) {
  const identity = certificate();
  const port = await listen(https.createServer(identity, whole(size)));
  const agent = new https.Agent({ keepAlive, ca: identity.cert, maxCachedSessions: 0 });
  return () => ask(https, { port, agent });
}

const connect2 = async (handler) => http2.connect(`http://${host}:${await listen(http2.createServer(handler))}`);

// An exchange runs much code, once, so the optimiser needs longer.
exports.firstWarmUp = 300;
exports.sizes = [200, 1_000_000];
exports.cases = {
  async get(size) {
    const port = await listen(http.createServer(whole(size)));
    return () => ask(http, { port });
  },
  async 'wide-text'(size) {
    const page = `${text(size)} ✓`;
    const port = await listen(http.createServer((req, res) => res.end(page)));
    return () => ask(http, { port });
  },
  async post(size) {
    const [port, body] = [await listen(http.createServer(swallow)), bytes(size)];
    return () => ask(http, { port, method: 'POST' }, body);
  },
  async chunked(size) {
    const port = await listen(http.createServer(inPieces(size)));
    return () => ask(http, { port });
  },
  async proxy(size) {
    const origin = await listen(http.createServer(whole(size)));
    const forward = (req, res) => {
      const onward = http.request({ host, port: origin, path: req.url, headers: req.headers });
      req.pipe(onward).on('response', (answer) => answer.pipe(res.writeHead(answer.statusCode, answer.headers)));
    };
    const port = await listen(http.createServer(forward));
    return () => ask(http, { port });
  },
  async 'new-connection'(size) {
    const port = await listen(http.createServer(whole(size)));
    return () => ask(http, { port, agent: false });
  },
  headers: sized([5, 90], async (size) => {
    const headers = Object.fromEntries(range(size).map((index) => [`X-Field-${index}`, `value ${index}`]));
    const port = await listen(
      http.createServer((req, res) => res.writeHead(200, headers).end(req.headers['x-field-4'])),
    );
    return () => ask(http, { port, headers });
  }),
  async fetch(size) {
    const port = await listen(http.createServer(whole(size)));
    return async () => (await (await fetch(`http://${host}:${port}/`)).arrayBuffer()).byteLength;
  },
  async 'fetch-stream'(size) {
    const port = await listen(http.createServer(inPieces(size)));
    return async () => {
      let length = 0;
      for await (const chunk of (await fetch(`http://${host}:${port}/`)).body) length += chunk.length;
      return length;
    };
  },
  async 'fetch-post'(size) {
    const [port, body] = [await listen(http.createServer(swallow)), bytes(size)];
    return async () => (await fetch(`http://${host}:${port}/`, { method: 'POST', body })).json();
  },
  https: (size) => secure(size, true),
  'https-handshake': (size) => secure(size, false),
  async http2(size) {
    const session = await connect2(whole(size));
    return () => count(session.request({ ':path': '/' }));
  },
  async 'http2-post'(size) {
    const [session, body] = [await connect2(swallow), bytes(size)];
    return () => count(session.request({ ':method': 'POST' }).end(body));
  },
  'http2-tls-streams': sized([5, 100], async (size) => {
    const [identity, body] = [certificate(), bytes(1000)];
    const server = http2.createSecureServer(identity).on('stream', (stream) => {
      stream.respond({ 'content-type': 'application/json' });
      stream.end(body);
    });
    const session = http2.connect(`https://${host}:${await listen(server)}`, { ca: identity.cert });
    return () => Promise.all(range(size).map((index) => count(session.request({ ':path': `/${index}` })))).then(sum);
  }),
};
