const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const zlib = require('node:zlib');
const web = require('rondo:web');
const { scratch } = require('../support/scratch.js');
const { serve } = require('./client.js');

/** A file is remembered only once it has been left alone for a moment. */
const settle = () => sleep(30);

test('files, indexes and folders', async (t) => {
  const at = scratch(t, { 'a b.js': 'js', 'dir/index.html': 'index', 'page.html': 'page', noextension: '' });
  const call = await serve(t, web().use('/s', web.static(at(), { maxAge: '1h', extensions: 'html' })));
  const { headers, text } = await call('/s/a%20b.js?v=1');
  assert.deepEqual(
    [text, headers['content-type'], headers['cache-control']],
    ['js', 'text/javascript; charset=utf-8', 'public, max-age=3600'],
  );
  assert.ok(Date.parse(headers.expires) > Date.parse(headers.date));
  assert.deepEqual([(await call('/s/dir/')).text, (await call('/s/page')).text], ['index', 'page']);
  assert.deepEqual(
    [(await call('/s/dir?q')).headers.location, (await call('/s')).headers.location],
    ['/s/dir/?q', '/s/'],
  );
  assert.equal((await call('/s/noextension')).headers['content-type'], 'application/octet-stream');
  assert.deepEqual([(await call('POST /s/page')).status, (await call('/s/page.html/')).status], [404, 404]);
});

test('nothing outside the root is served, and no dotfile', async (t) => {
  const at = scratch(t, {
    secret: 'secret',
    'root/.env': 'secret',
    'root/.git/config': 'secret',
    'root/dir/open': 'open',
    'root-too/x': 'secret',
  });
  fs.symlinkSync('../secret', at('root/out'));
  fs.symlinkSync(at('root-too'), at('root/beside'));
  fs.symlinkSync('dir/open', at('root/in'));
  fs.symlinkSync('root', at('current'));
  await settle();
  const call = await serve(t, web().use(web.static(at('current'), { fallthrough: false })));
  const expected = {
    '/in': 200,
    '/../secret': 403,
    '/%2e%2e%2fsecret': 403,
    '/dir/../../secret': 403,
    '/out': 404,
    '/beside/x': 404,
    '/.env': 404,
    '/%2egit/config': 404,
    '/a%00': 400,
    '/%': 400,
    [`/${'a'.repeat(300)}`]: 404,
  };
  for (const round of [1, 2])
    for (const [path, status] of Object.entries(expected))
      assert.equal((await call(path)).status, status, `${path} ${round}`);
  assert.equal((await call('//dir')).headers.location, '/dir/');
});

for (const size of [100, 1_000_000]) {
  test(`the ETag of ${size} bytes follows the content`, async (t) => {
    const contents = Buffer.alloc(size, 'a');
    const at = scratch(t, { f: contents, twin: contents });
    const call = await serve(t, web().use(web.static(at())));
    const tagOf = async (path) => (await call(`HEAD ${path}`)).headers.etag;
    await settle();
    const tag = await tagOf('/f');
    assert.equal(await tagOf('/twin'), tag);
    fs.utimesSync(at('f'), 5, 5);
    await settle();
    assert.equal(await tagOf('/f'), tag);
    const tags = new Set([tag]);
    for (const letter of 'bcd') {
      fs.writeFileSync(at('f'), contents.fill(letter));
      fs.utimesSync(at('f'), 5, 5);
      tags.add(await tagOf('/f'));
    }
    assert.equal(tags.size, 4);
  });

  test(`conditions and ranges on ${size} bytes`, async (t) => {
    const contents = randomBytes(size);
    const call = await serve(t, web().use(web.static(scratch(t, { f: contents })())));
    const {
      bytes,
      headers: { etag, 'last-modified': date },
    } = await call('/f');
    assert.ok(bytes.equals(contents));
    for (const [headers, status, part] of [
      [{ 'if-none-match': `"x", W/${etag}` }, 304],
      [{ 'if-modified-since': date }, 304],
      [{ 'if-none-match': '"x"', 'if-modified-since': date }, 200, contents],
      [{ 'if-match': '"x"' }, 412],
      [{ range: 'bytes=10-19' }, 206, contents.subarray(10, 20)],
      [{ range: 'bytes=-5', 'if-range': etag }, 206, contents.subarray(-5)],
      [{ range: 'bytes=1-' }, 206, contents.subarray(1)],
      [{ range: 'bytes=1-', 'if-range': '"x"' }, 200, contents],
      [{ range: 'bytes=x' }, 200, contents],
      [{ range: `bytes=${size}-` }, 416],
    ]) {
      const response = await call('/f', { headers });
      assert.equal(response.status, status, JSON.stringify(headers));
      if (part) assert.ok(response.bytes.equals(part));
      if (status === 416) assert.equal(response.headers['content-range'], `bytes */${size}`);
    }
  });
}

test('a precompressed sibling is used while it is up to date', async (t) => {
  const at = scratch(t, { 'a.css': 'plain', 'a.css.gz': 'gz', 'a.css.br': 'br' });
  const call = await serve(t, web().use(web.compress({ threshold: 1000 }), web.static(at())));
  const under = (accepted) => call('/a.css', { headers: { 'accept-encoding': accepted } });
  const [br, gz, plain] = await Promise.all(['gzip, br', 'gzip', 'identity'].map(under));
  assert.deepEqual(
    [br.text, gz.text, plain.text, gz.headers['content-encoding'], plain.headers.vary],
    ['br', 'gz', 'plain', 'gzip', 'Accept-Encoding'],
  );
  assert.equal(new Set([br, gz, plain].map(({ headers }) => headers.etag)).size, 3);
  assert.equal(br.headers['content-type'], 'text/css; charset=utf-8');
  fs.utimesSync(at('a.css.br'), 5, 5);
  assert.equal((await under('br')).text, 'plain');
});

test('a large file arrives whole through compression, and a dropped download closes its file', async (t) => {
  const text = randomBytes(4 << 20).toString('hex');
  const at = scratch(t, { 'big.txt': text });
  const call = await serve(t, web().use(web.compress({ level: 0 }), web.static(at())));
  assert.ok(
    zlib.gunzipSync((await call('/big.txt', { headers: { 'accept-encoding': 'gzip' } })).bytes).toString() === text,
  );
  assert.ok((await call('/big.txt')).text === text);
  const [response] = await once(call.open('/big.txt').end(), 'response');
  response.destroy();
  const isOpen = (fd) =>
    fs.statSync(`/proc/self/fd/${fd}`, { throwIfNoEntry: false })?.ino === fs.statSync(at('big.txt')).ino;
  while (fs.readdirSync('/proc/self/fd').some(isOpen)) await sleep(2);
});

test('sendFile and download', async (t) => {
  const at = scratch(t, { '.hidden/a.txt': 'a', secret: 'secret' });
  const app = web();
  app.get('/rooted/:name', (req, res) => res.sendFile(req.params.name, { root: at('.hidden') }));
  app.get('/joined/:name', (req, res) => res.sendFile(`${at('.hidden')}/${req.params.name}`));
  app.get('/save/:name', (req, res) =>
    res.download(at(`.hidden/${req.params.name}`), '猫.txt', (error) => error && res.send(error.code)),
  );
  const call = await serve(t, app);
  const expected = {
    '/rooted/a.txt': 200,
    '/joined/a.txt': 200,
    '/rooted/..%2fsecret': 403,
    '/joined/..%2fsecret': 403,
    '/rooted/none': 404,
  };
  for (const [path, status] of Object.entries(expected)) assert.equal((await call(path)).status, status, path);
  assert.match((await call('/save/a.txt')).headers['content-disposition'], /filename\*=UTF-8''%E7%8C%AB\.txt$/);
  const missing = await call('/save/none');
  assert.deepEqual([missing.text, missing.headers['content-disposition']], ['ENOENT', undefined]);
});
