// The size is a number of bytes or characters.
const { StringDecoder } = require('node:string_decoder');
const { bytes, on, range, sized, text } = require('../inputs.cjs');

const ascii = (size) => text(size).replaceAll('ï', 'i');
const pieces = (size) => range(size / 50).map(() => bytes(50));

exports.sizes = [200, 1_000_000];
exports.cases = {
  ascii: on(ascii, (input) => Buffer.from(input).toString().length),
  'utf8-encode': on(text, (input) => Buffer.from(input).length),
  'utf8-decode': on(bytes, (input) => input.toString().length),
  'utf8-decode-cjk': on(
    (size) => Buffer.from('日本語のテキスト、and 😀 '.repeat(size / 36)),
    (input) => input.toString().length,
  ),
  base64: on(bytes, (input) => Buffer.from(input.toString('base64'), 'base64').length),
  hex: on(bytes, (input) => Buffer.from(input.toString('hex'), 'hex').length),
  atob: on(ascii, (input) => atob(btoa(input)).length),
  'growing-length': sized([10, 500], (size) => () => {
    let [all, bytes] = ['', 0];
    for (let line = 0; line < size; line++)
      bytes = Buffer.byteLength((all += `{"line":${line},"note":"naïve entry"}\n`));
    return bytes;
  }),
  concat: on(pieces, (input) => Buffer.concat(input).length),
  'split-lines': on(bytes, (input) => {
    let longest = 0;
    for (let start = 0, end; (end = input.indexOf('\n', start)) >= 0; start = end + 1) {
      longest = Math.max(longest, input.subarray(start, end).length);
    }
    return longest;
  }),
  numbers: on(bytes, (input) => {
    const copy = Buffer.allocUnsafe(input.length);
    for (let at = 0; at < input.length; at += 4) copy.writeUInt32LE(input.readUInt32BE(at), at);
    return copy.compare(input);
  }),
  'wide-numbers': on(bytes, (input) => {
    const copy = Buffer.allocUnsafe(input.length);
    for (let at = 0; at < input.length; at += 8) copy.writeBigUInt64LE(input.readBigUInt64BE(at), at);
    return copy.compare(input);
  }),
  'string-decoder': on(pieces, (input) => {
    const decoder = new StringDecoder();
    return input.reduce((length, piece) => length + decoder.write(piece).length, 0);
  }),
  'text-codec': on(text, (input) => new TextDecoder().decode(new TextEncoder().encode(input)).length),
  blob: on(pieces, async (input) => (await new Blob(input).slice(1).text()).length),
};
