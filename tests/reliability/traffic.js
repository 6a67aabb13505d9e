'use strict';
// The kinds of traffic in the soak. Each takes a word that no other exchange has, and checks what comes back.
const assert = require('node:assert/strict');
const { createHash, randomBytes, randomInt } = require('node:crypto');
const fs = require('node:fs');
const http = require('node:http');
const https = require('node:https');
const { once } = require('node:events');
const zlib = require('node:zlib');
const { ca } = require('../tls/support.js');
const { HOST, connect, fixture, head, request } = require('./support.js');

const NOISE = randomBytes(300_000);
const SOURCE = fs.readFileSync(fixture('server.js'), 'utf8');
const MULTIPART = 'multipart/form-data; boundary=a-boundary-that-noise-lacks';
const FILE_HEAD = '--a-boundary-that-noise-lacks\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n';
const FILE_END = '\r\n--a-boundary-that-noise-lacks--';
/** An agent without a timeout keeps a socket until the server closes it, and may be writing to it just then. */
const POOLING = { keepAlive: true, timeout: 2000 };

const someNoise = () => NOISE.subarray(randomInt(NOISE.length));

function converse(port, word) {
  const socket = new WebSocket(`ws://${HOST}:${port}/`);
  const heard = [];
  socket.onopen = () => [0, 1, 2].forEach((index) => socket.send(`${word} ${index}`));
  socket.onmessage = ({ data }) => heard.push(data) === 3 && socket.close(1000);
  return new Promise((resolve, reject) => {
    const cutOff = () => reject(Object.assign(new Error('the WebSocket was cut off'), { code: 'ECONNRESET' }));
    socket.onclose = ({ wasClean }) => (wasClean ? resolve(heard) : cutOff());
  });
}

function makeTraffic({ port, securePort }) {
  const plain = { agent: new http.Agent(POOLING) };
  const secure = { transport: https, ca, agent: new https.Agent(POOLING) };
  const expect = async (expected, ...sent) => assert.equal((await request(...sent)).text, expected);

  async function echo(to, options) {
    const body = someNoise();
    assert.ok((await request(to, '/echo', { ...options, body })).bytes.equals(body));
  }

  const kinds = {
    keptAlive: (word) => expect(word, port, `/say/${word}`, plain),
    fresh: (word) => expect(word, port, `/say/${word}`),
    handshake: (word) => expect(word, securePort, `/say/${word}`, { ...secure, agent: false }),
    echo: () => echo(port, plain),
    secureEcho: () => echo(securePort, secure),
    file: () => expect(SOURCE, port, '/files/server.js', plain),
    child: (word) => expect(word, port, `/child/${word}`, plain),
    json(word) {
      const body = JSON.stringify({ word });
      const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
      return expect(body, port, '/parse', { ...plain, headers, body: zlib.gzipSync(body) });
    },
    async compressed(word) {
      const { bytes } = await request(port, `/packed/${word}`, { ...plain, headers: { 'accept-encoding': 'br' } });
      assert.equal(zlib.brotliDecompressSync(bytes).toString(), word.repeat(2000));
    },
    upload() {
      const file = someNoise();
      const body = Buffer.concat([Buffer.from(FILE_HEAD), file, Buffer.from(FILE_END)]);
      const digest = createHash('sha256').update(file).digest('hex');
      return expect(digest, securePort, '/upload', { ...secure, body, headers: { 'content-type': MULTIPART } });
    },
    async webSocket(word) {
      assert.deepEqual(await converse(port, word), [`${word} 0`, `${word} 1`, `${word} 2`]);
    },
    async abortedUpload() {
      const socket = await connect(port);
      socket.write(head('POST /upload', `Content-Type: ${MULTIPART}`, 'Content-Length: 999999') + FILE_HEAD);
      await new Promise((resolve) => socket.write(someNoise(), resolve));
      socket.destroy();
    },
    async abortedDownload() {
      const [response] = await once(http.get({ host: HOST, port, path: '/endless', agent: false }), 'response');
      assert.equal(response.statusCode, 200);
      response.on('error', () => {}).socket.resetAndDestroy();
    },
  };
  return { kinds, close: () => [plain, secure].forEach(({ agent }) => agent.destroy()) };
}

module.exports = { makeTraffic };
