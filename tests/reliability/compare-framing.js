'use strict';
// Compares how Rondo and Node frame generated requests: rondo tests/reliability/compare-framing.js NODE [COUNT] [SEED]
// Rondo may refuse more than Node. Whatever it does accept, Node must accept too, and read in the same way.
const { execFileSync } = require('node:child_process');
const { fixture } = require('./support.js');
const { seeded } = require('../support/random.js');

const [node, count = 20_000, seed = 'framing'] = process.argv.slice(2);
const { below, pick } = seeded(seed);
const mostly = (usual, others) => (below(12) > 0 ? usual : pick(others));

const LENGTHS = ['0', '03', '+3', '-3', '3,3', '3, 3', '3 3', '0x3', '3.0', '', '3 ', '3\t', '4', '1'.repeat(21)];
const CODINGS = `Chunked|gzip, chunked|chunked, gzip|chunked, chunked|chunked,|,chunked|identity|xchunked|chunked |
chunked\t|"chunked"|chunked;a=b|\vchunked||gzip,\tchunked|gzip chunked|chunked\r\n gzip|\r\n chunked`.split(/\|\n?/);
const SIZES = ['03', '3 ', ' 3', '0x3', '3;a', '3;a=b', '3;a="\\""', '3;a="\n"', '3;', '3 ;a', '3;a b', '-3', '2', ''];
const OTHERS =
  `A: b|A:|A|: b|A: b\r\n c|A: \0|A: \x7f|A: \xff|Connection: close|Connection: close, a|Connection: a,\tclose|
Connection: keep-alive|Proxy-Connection: close|Upgrade: a|Connection: upgrade|Content_Length: 3|Host: b`.split(/\|\n?/);
const NOISE = '\r\n\t :;,="0a\0\x7f\xff/';

const end = () => (below(60) > 0 ? '\r\n' : pick(['\n', '\r', '\r\r\n', '\n\r', ' \r\n', '\r\n ', '\r\n\t']));
const field = (name, value) =>
  mostly(name, [name.toUpperCase(), `${name} `, ` ${name}`]) + mostly(': ', [':', ':\t']) + value;
const length = () => field('Content-Length', below(2) ? '3' : pick(LENGTHS));
const coding = () => field('Transfer-Encoding', below(2) ? 'chunked' : pick(CODINGS));
const anyField = () => pick([length, coding, () => pick(OTHERS), () => pick(OTHERS)])();

function generate() {
  const isChunked = below(2) === 0;
  const method = mostly('POST', ['GET', 'HEAD', 'post', '\r\nPUT', '\nPUT', ' PUT', 'POST ']);
  const target = mostly('/', ['*', 'http://h/', 'h:1', '/a b', '/\t', '/#a', '']);
  const version = mostly('HTTP/1.1', ['HTTP/1.0', 'HTTP/2.0', 'HTTP/0.9', 'HTTP/1.10', 'http/1.1', 'RTSP/1.0', '']);
  const fields = ['Host: h', isChunked ? coding() : length()];
  while (below(3) === 0) fields.splice(below(fields.length + 1), 0, anyField());
  const chunks = [
    below(3) ? '3' : pick(SIZES),
    'abc',
    mostly('0', ['00', '0;a', '0 ']),
    ...mostly([], [[anyField()]]),
    '',
  ];
  const lines = [`${method} ${target} ${version}`, ...fields, '', ...(isChunked ? chunks : [])];
  let text = lines.map((line) => line + end()).join('') + (isChunked ? '' : 'abc');
  const at = below(text.length);
  if (below(4) === 0) text = text.slice(0, at) + pick(['', pick(NOISE)]) + text.slice(at + below(2));
  return `${text}GET /next HTTP/1.1\r\nHost: h\r\n\r\n`;
}

const requests = Array.from({ length: Number(count) }, generate);
const options = { input: JSON.stringify(requests), maxBuffer: Infinity };
const readWith = (runtime) => JSON.parse(execFileSync(runtime, [fixture('read-requests.js')], options));
const [ours, theirs] = [readWith(process.execPath), readWith(node)];

const tally = { alike: 0, accepted: 0, stricter: 0, wrong: 0 };
for (const [index, text] of requests.entries()) {
  const agrees = ours[index].every((message, at) => message === theirs[index][at]);
  const verdict = !agrees ? 'wrong' : ours[index].length < theirs[index].length ? 'stricter' : 'alike';
  if (ours[index].length > 0) tally.accepted++;
  if (tally[verdict]++ < 10 && verdict !== 'alike') {
    console.log(verdict, JSON.stringify({ text, rondo: ours[index], node: theirs[index] }));
  }
}
console.log(tally);
process.exitCode = tally.wrong > 0 ? 1 : 0;
