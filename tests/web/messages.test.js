const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const zlib = require('node:zlib');
const web = require('rondo:web');
const { serve } = require('./client.js');

/** What `read(req)` gives for a request. */
async function seen(t, read, line, headers, app = web()) {
  const call = await serve(
    t,
    app.use((req, res) => res.json(read(req))),
  );
  return (await call(line, { headers })).json();
}

test('queries, simple and extended, reach no prototype', async (t) => {
  const line = '/?a=1&a=2&b[c][]=%C3%A9+x&__proto__[x]=1&constructor[prototype][x]=1&l[1]=y&l[0]=x&bad=%zz';
  assert.deepEqual(await seen(t, (req) => req.query, line, {}, web().set('query parser', 'extended')), {
    a: ['1', '2'],
    b: { c: ['é x'] },
    l: ['x', 'y'],
    bad: '%zz',
  });
  assert.deepEqual(await seen(t, (req) => req.query, '/?b[c]=1&__proto__=1'), { 'b[c]': '1' });
});

test('negotiation', async (t) => {
  const headers = {
    accept: 'text/*;q=0.5, application/json, text/csv;q=0',
    'accept-language': 'en-GB, fr;q=0.8',
    'accept-encoding': 'gzip',
  };
  const read = (req) => [
    req.accepts('html', 'json'),
    req.accepts('csv'),
    req.accepts(),
    req.acceptsLanguages('fr', 'en'),
    req.acceptsEncodings('br', 'identity'),
    req.is('json'),
  ];
  assert.deepEqual(await seen(t, read, '/', headers), [
    'json',
    false,
    ['application/json', 'text/*'],
    'en',
    'identity',
    null,
  ]);
});

test('forwarded headers count only as far as proxies are trusted', async (t) => {
  const headers = {
    host: 'inner:1',
    'x-forwarded-for': '192.0.2.1, 192.0.2.2, 10.0.0.1',
    'x-forwarded-proto': 'https',
    'x-forwarded-host': 'a.example.test:8',
  };
  const under = (trust) =>
    seen(t, (req) => [req.ip, req.ips, req.secure, req.hostname], '/', headers, web().set('trust proxy', trust));
  assert.deepEqual(await under(false), ['127.0.0.1', [], false, 'inner']);
  assert.deepEqual(await under('10.0.0.0/8'), ['127.0.0.1', [], false, 'inner']);
  assert.deepEqual(await under(1), ['10.0.0.1', ['10.0.0.1'], true, 'a.example.test']);
  assert.deepEqual((await under('loopback, 10.0.0.0/255.0.0.0'))[1], ['192.0.2.2', '10.0.0.1']);
  assert.throws(() => web().set('trust proxy', '10.0.0.0/33'), /IP addresses or subnets/);
});

test('cookies have their attributes, and text stays text', async (t) => {
  const options = {
    domain: 'example.test',
    path: '/p',
    expires: new Date(0),
    httpOnly: true,
    secure: true,
    sameSite: 'lax',
  };
  const app = web().use((_req, res) => {
    assert.throws(() => res.cookie('a;b', ''), /not valid in a cookie/);
    assert.throws(() => res.cookie('a', '', { path: '/; Secure' }), /not valid in a cookie/);
    assert.throws(() => res.cookie('a', '', { signed: true }), /cookie secret/);
    res.cookie('a', 'x; y\r\n', options).cookie('b', 1, { maxAge: 2000 }).end();
  });
  const [first, second] = (await (await serve(t, app))('/')).headers['set-cookie'];
  assert.equal(
    first,
    'a=x%3B%20y%0D%0A; Domain=example.test; Path=/p; Expires=Thu, 01 Jan 1970 00:00:00 GMT; HttpOnly; Secure; SameSite=Lax',
  );
  assert.match(second, /^b=1; Max-Age=2; Path=\/; Expires=/);
});

test('signed cookies outlive a change of key, but not forgery', async (t) => {
  const issue = await serve(
    t,
    web()
      .set('cookie secret', 'old')
      .use((_req, res) => res.cookie('c', { n: 1 }, { signed: true }).end()),
  );
  const { cookie } = await issue('/');
  const under = (secret, header) =>
    seen(t, (req) => [req.cookies, req.signedCookies], '/', { cookie: header }, web().set('cookie secret', secret));
  assert.deepEqual(await under(['new', 'old'], `${cookie}; p="a%20b"; p=2; broken`), [{ p: 'a b' }, { c: { n: 1 } }]);
  assert.deepEqual(await under('new', cookie), [{}, { c: false }]);
  assert.deepEqual(await under('old', cookie.replace('1%7D', '2%7D')), [{}, { c: false }]);
});

test('dynamic responses answer conditional requests', async (t) => {
  const call = await serve(
    t,
    web().all('/:text', (req, res) => res.send(req.params.text)),
  );
  const headers = { 'if-none-match': (await call('/same')).headers.etag };
  const statuses = await Promise.all(
    ['/same', '/other', 'POST /same'].map(async (line) => (await call(line, { headers })).status),
  );
  assert.deepEqual(statuses, [304, 200, 200]);
});

test('redirects and attachments escape what they are given', async (t) => {
  const app = web()
    .get('/go', (_req, res) => res.redirect('/é <b>\r\n%20'))
    .get('/save', (_req, res) => res.attachment('dir/résumé "1".pdf').end());
  const call = await serve(t, app);
  const moved = await call('/go', { headers: { accept: 'text/html' } });
  assert.deepEqual(
    [moved.status, moved.headers.location, moved.text.includes('<b>')],
    [302, '/%C3%A9%20%3Cb%3E%0D%0A%20', false],
  );
  const { headers } = await call('/save');
  assert.equal(
    headers['content-disposition'],
    `attachment; filename="r_sum_ _1_.pdf"; filename*=UTF-8''r%C3%A9sum%C3%A9%20%221%22.pdf`,
  );
  assert.equal(headers['content-type'], 'application/pdf');
});

test('compress picks a coding, and leaves alone what would not gain', async (t) => {
  const app = web().use(web.compress());
  app.get('/:size', (req, res) => res.type(req.query.type ?? 'text').send('a'.repeat(req.params.size)));
  const call = await serve(t, app);
  for (const [coding, decode] of Object.entries({
    gzip: zlib.gunzipSync,
    br: zlib.brotliDecompressSync,
    deflate: zlib.inflateSync,
  })) {
    for (const size of [2000, 200_000]) {
      const { headers, bytes } = await call(`/${size}`, { headers: { 'accept-encoding': coding } });
      assert.deepEqual(
        [headers['content-encoding'], headers.vary, decode(bytes).length],
        [coding, 'Accept-Encoding', size],
      );
    }
  }
  for (const [path, accepted] of [
    ['/10', 'gzip'],
    ['/2000?type=png', 'gzip'],
    ['/2000', 'gzip;q=0'],
  ]) {
    assert.equal(
      (await call(path, { headers: { 'accept-encoding': accepted } })).headers['content-encoding'],
      undefined,
    );
  }
});

test('a compressed stream sends each write without waiting for the next', async (t) => {
  const call = await serve(
    t,
    web().use(web.compress(), (_req, res) =>
      res.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('data: 1\n\n'),
    ),
  );
  const [response] = await once(call.open('/', { 'accept-encoding': 'gzip' }).end(), 'response');
  assert.equal(String(await once(response.on('error', () => {}).pipe(zlib.createGunzip()), 'data')), 'data: 1\n\n');
});
