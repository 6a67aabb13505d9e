const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const zlib = require('node:zlib');
const web = require('rondo:web');
const { scratch } = require('../support/scratch.js');
const { serve } = require('./client.js');
const { until } = require('../support/waiting.js');

const JSON_TYPE = 'application/json';
const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data; boundary=b';

/** Gives a function that posts a body, and gives the parsed result or `[status, message]`. */
async function poster(t, ...parsers) {
  const app = web().use(parsers, (req, res) =>
    res.json(req.files ? { ...req.body, files: req.files } : (req.body ?? null)),
  );
  const call = await serve(
    t,
    app.use((error, _req, res, _next) => res.json([error.status, error.message])),
  );
  const post = async (type, body, headers) =>
    (await call('POST /', { headers: { 'content-type': type, ...headers }, body })).json();
  return Object.assign(post, { open: (type) => call.open('POST /', { 'content-type': type }).on('error', () => {}) });
}

const part = (disposition, data) => `--b\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${data}\r\n`;

test('each parser takes its own type, in any charset, with a BOM or compressed', async (t) => {
  const post = await poster(t, web.json(), web.urlencoded({ extended: true }), web.xml(), web.text(), web.raw());
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  for (const [type, text] of [
    [JSON_TYPE, '{"a":"é"}\r\n'],
    [FORM, 'a=%C3%A9\r\n'],
    ['text/xml', '<?xml version="1.0"?>\r\n<a>é</a>\r\n'],
  ]) {
    for (const body of [text, `\ufeff${text}`, utf16(text)])
      assert.deepEqual(await post(type.toUpperCase(), body), { a: 'é' });
    assert.deepEqual(await post(type, zlib.gzipSync(text), { 'content-encoding': 'gzip' }), { a: 'é' });
    assert.deepEqual(await post(type, zlib.brotliCompressSync(text), { 'content-encoding': 'br' }), { a: 'é' });
  }
  assert.equal(await post('text/plain; charset="ISO-8859-1"', Buffer.from([0xe9])), 'é');
  assert.deepEqual(await post(`${FORM}; charset=iso-8859-1`, 'a[b]=%E9'), { a: { b: 'é' } });
  assert.deepEqual(await post('text/xml', Buffer.from('<?xml version="1.0" encoding="latin1"?><a>é</a>', 'latin1')), {
    a: 'é',
  });
  assert.deepEqual((await post('application/octet-stream', 'hi')).data, [104, 105]);
  assert.equal(await post('image/png', 'x'), null);
});

test('XML becomes objects, and declares no entities', async (t) => {
  const post = await poster(t, web.xml());
  const order = '<order id="1 &amp; 2">note<item>&#65;&lt;</item><item><![CDATA[<b>]]></item><empty/></order>';
  assert.deepEqual(await post('application/atom+xml', order), {
    order: { $: { id: '1 & 2' }, item: ['A<', '<b>'], empty: '', _: 'note' },
  });
  const refused = {
    '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>': /entity declarations/,
    '<a>&e;</a>': /entity/,
    '<a>\n<b></a>': /line 2/,
    '<a/><b/>': /more than one root/,
    '<a>': /not closed/,
    ['<a>'.repeat(101)]: /limit of 100 levels/,
  };
  for (const [body, cause] of Object.entries(refused))
    assert.match(String(await post('text/xml', body)), new RegExp(`^400,.*${cause.source}`));
});

test('bad input is refused with its cause and limit', async (t) => {
  const post = await poster(
    t,
    web.json({ limit: '1kb' }),
    web.urlencoded({ extended: true, parameterLimit: 2, depth: 1 }),
  );
  const gzip = { 'content-encoding': 'gzip' };
  for (const [request, answer] of [
    [[JSON_TYPE, '{"a":'], /^400,.*JSON/],
    [[JSON_TYPE, '1'], /^400,.*object or an array/],
    [[JSON_TYPE, ' '.repeat(1025)], /^413,.*1024 bytes/],
    [[JSON_TYPE, zlib.gzipSync(Buffer.alloc(500_000)), gzip], /^413,.*1024 bytes/],
    [[JSON_TYPE, 'not gzip', gzip], /^400,invalid gzip/],
    [[JSON_TYPE, '{}', { 'content-encoding': 'lzma' }], /^415,.*"lzma"/],
    [[`${JSON_TYPE}; charset=klingon`, '{}'], /^415,.*"KLINGON"/],
    [[FORM, 'a&b&c'], /^413,.*2 fields/],
    [[FORM, 'a[b][c]=1'], /^400,.*1 levels/],
  ]) {
    assert.match(String(await post(...request)), answer);
  }
  assert.throws(() => web.json({ limit: 'lots' }), /options.limit/);
});

test('a limit acts before the body ends', async (t) => {
  const request = (await poster(t, web.text({ limit: 10 }))).open('text/plain');
  request.write('x'.repeat(11));
  const [response] = await once(request, 'response');
  assert.match(String(await once(response, 'data')), /^\[413/);
});

test('no key reaches a prototype', async (t) => {
  const post = await poster(t, web.json(), web.xml(), web.multipart());
  assert.deepEqual(await post(JSON_TYPE, '{"a":[{"\\u005f_proto__":{"x":1}}],"constructor":{"prototype":1,"b":2}}'), {
    a: [{}],
    constructor: { b: 2 },
  });
  assert.deepEqual(await post('text/xml', '<a><__proto__><x/></__proto__><b/></a>'), { a: { b: '' } });
  assert.deepEqual(await post(MULTIPART, `${part('name="__proto__[x]"', 1)}--b--`), { files: [] });
});

test('an upload goes to disk under a name of ours, and keeps the name that it came with', async (t) => {
  const at = scratch(t);
  const post = await poster(t, web.multipart({ dest: at('uploads') }));
  const data = '\r\n--'.repeat(500_000);
  const body =
    part('name="a[b]"', 'é') +
    part('name="f"; filename="../..\\猫 %22é%22.png"', data) +
    part('name="blank"; filename=""', '');
  const {
    a,
    files: [file, ...others],
  } = await post(MULTIPART, `${body}--b--\r\n`);
  assert.deepEqual(
    [a, others, file.fieldname, file.originalname, file.size],
    [{ b: 'é' }, [], 'f', '猫 "é".png', data.length],
  );
  assert.match(file.filename, /^[\da-f]{32}$/);
  assert.ok(fs.readFileSync(at(`uploads/${file.filename}`), 'utf8') === data);
  assert.equal(fs.statSync(file.path).mode & 0o777, 0o600);
});

test('a refused or broken upload leaves no file', async (t) => {
  const at = scratch(t);
  const post = await poster(t, web.multipart({ dest: at(), limits: { fileSize: 10, files: 2, fieldSize: 100 } }));
  const file = (data) => part('name="f"; filename="f"', data);
  for (const [body, answer] of [
    [`${file('ok')}${file('x'.repeat(11))}--b--`, /^413,.*"f".*10 bytes/],
    [`${file('ok').repeat(3)}--b--`, /^413,.*2 files/],
    [`${file('ok')}${part('name="t"', 'x'.repeat(101))}--b--`, /^413,.*100 bytes/],
    [file('ok'), /^400,.*closing boundary/],
    [`${file('ok')}--b\r\n\r\nx\r\n--b--`, /^400,.*Content-Disposition/],
  ]) {
    assert.match(String(await post(MULTIPART, body)), answer);
    assert.deepEqual(fs.readdirSync(at()), []);
  }
  assert.match(String(await post('multipart/form-data', 'x')), /^400,.*boundary/);

  const request = post.open(MULTIPART);
  request.write(file('ok'));
  await until(() => fs.readdirSync(at()).length === 1);
  request.destroy();
  await until(() => fs.readdirSync(at()).length === 0);
});

test('without dest, files last only as long as the response', async (t) => {
  const { files } = await (
    await poster(t, web.multipart())
  )(MULTIPART, `${part('name="f"; filename="f"', 'data')}--b--`);
  assert.equal(files[0].size, 4);
  await until(() => !fs.existsSync(files[0].path));
});
