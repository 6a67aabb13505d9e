const assert = require('node:assert/strict');
const { test } = require('node:test');
const web = require('rondo:web');
const { scratch } = require('../support/scratch.js');
const { serve } = require('./client.js');

const showParams = (req, res) => res.json(req.params);
const outcome = async (response) => ((await response).status === 200 ? (await response).text : (await response).status);

test('patterns match as in Express 5', async (t) => {
  const app = web().get(
    ['/users/:id', '/files/*rest', '/doc/:name{.:ext}', '/trip/:from-:to', '/v:n/é', /^\/re\/(\d+)(?<unit>[a-z]+)$/],
    showParams,
  );
  const call = await serve(t, app);
  const expected = {
    '/USERS/a%20b/?x=1': '{"id":"a b"}',
    '/files/a/b%2Fc': '{"rest":["a","b/c"]}',
    '/doc/a': '{"name":"a"}',
    '/doc/a.b.txt': '{"name":"a.b","ext":"txt"}',
    '/trip/a-b-c': '{"from":"a-b","to":"c"}',
    '/v2/%C3%A9': '{"n":"2"}',
    '/re/12px': '{"0":"12","unit":"px"}',
    'http://example.test/users/1': '{"id":"1"}',
    '/users': 404,
    '/users//': 404,
    '/files/': 404,
    '/users/%zz': 400,
  };
  for (const [path, result] of Object.entries(expected)) assert.equal(await outcome(call(path)), result, path);
  for (const path of ['/*', '/:', '/a?', '/(a)', '/{a', '/:a:b'])
    assert.throws(() => app.get(path, showParams), /'path'/);
});

test('strict and case-sensitive routing', async (t) => {
  const call = await serve(
    t,
    web().enable('strict routing').enable('case sensitive routing').get(['/a/', '/B'], showParams),
  );
  assert.deepEqual(await Promise.all(['/a/', '/a', '/B', '/b', '/B/'].map((path) => outcome(call(path)))), [
    '{}',
    404,
    '{}',
    404,
    404,
  ]);
});

test('handlers run in the order of their adding, wherever they are filed', async (t) => {
  const app = web();
  const note = (label, signal) => (_req, res, next) => {
    (res.locals.seen ??= []).push(label);
    next(signal);
  };
  app.get('/:any/b', note(1)).use(note(2)).get('/a/b', note(3, 'route'), note('skipped')).use('/a', note(4));
  app.use(web.Router().use(note(5, 'router'), note('skipped')));
  app.get('/*all', (_req, res) => res.json(res.locals.seen));
  assert.equal((await (await serve(t, app))('/a/b')).text, '[1,2,3,4,5]');
});

test('mounts strip and restore the path, and a rewritten URL is routed anew', async (t) => {
  const inner = web
    .Router({ mergeParams: true })
    .get('/:b', (req, res) => res.json([req.baseUrl, req.url, req.originalUrl, req.params]));
  const child = web().use('/in/:a', inner);
  const app = web().set('json escape', true);
  app.use((req, _res, next) => next(void (req.url = req.url.replace('/old', '/app')))).use('/app', child);
  app.use((req, res) => res.json([req.app === app, req.baseUrl, req.url]));
  const call = await serve(t, app);
  assert.deepEqual((await call('/old/in/1/2?q')).json(), ['/app/in/1', '/2?q', '/old/in/1/2?q', { a: '1', b: '2' }]);
  assert.deepEqual((await call('/app?q')).json(), [true, '', '/app?q']);
  assert.deepEqual([child.mountpath, child.get('json escape')], ['/app', true]);
});

test('HEAD and OPTIONS are automatic, also on a server that knows nothing of the app', async (t) => {
  const app = web()
    .get('/a', (_req, res) => res.send('four'))
    .put('/a', showParams)
    .search('/a', showParams);
  const call = await serve(t, (req, res) => app(req, res));
  const head = await call('HEAD /a');
  assert.deepEqual([head.headers['content-length'], head.text], ['4', '']);
  assert.equal((await call('OPTIONS /a')).headers.allow, 'GET, HEAD, PUT, SEARCH');
  assert.equal((await call('OPTIONS *')).status, 404);
});

test('throws and rejections reach error handlers, and clients see no stack', async (t) => {
  const app = web();
  app.get('/throw', () => assert.fail('secret')).get('/reject', () => Promise.reject());
  app.get(
    '/handled',
    () => Promise.reject(new Error('mine')),
    (error, _req, res, _next) => res.send(error.message),
  );
  app.get('/exposed', (_req, _res, next) => next(web.httpError(422, '<bad>')));
  app.get('/late', (_req, res) => res.write('part', () => res.req.next(new Error('late'))));
  const call = await serve(t, app);
  assert.deepEqual([await outcome(call('/reject')), await outcome(call('/handled'))], [500, 'mine']);
  assert.match((await call('/throw')).text, /<pre>Internal Server Error<\/pre>/);
  assert.match((await call('/exposed')).text, /<pre>&lt;bad&gt;<\/pre>/);
  await assert.rejects(call('/late'));
  t.mock.method(console, 'error', () => {});
  app.set('env', 'development');
  assert.match((await call('/throw')).text, /secret[^]+routing\.test\.js/);
});

test('thousands of handlers do not overflow the stack', async (t) => {
  const app = web().use(
    Array(20_000).fill((_req, _res, next) => next()),
    (_req, res) => res.send('end'),
  );
  assert.equal((await (await serve(t, app))('/')).text, 'end');
});

test('a param callback runs once for each value', async (t) => {
  let calls = 0;
  const app = web().param('id', (req, _res, next, id) => next(id === 'bad' ? 'route' : void (req.params.id = ++calls)));
  const call = await serve(t, app.get('/:id', (_req, _res, next) => next()).get('/:id', showParams));
  assert.deepEqual([await outcome(call('/x')), await outcome(call('/bad'))], ['{"id":1}', 404]);
});

test('a resource gives routes for its actions, and 405 for the rest', async (t) => {
  const call = await serve(t, web().resource('/books', { index: showParams, show: showParams, update: showParams }));
  assert.deepEqual([await outcome(call('/books')), await outcome(call('PATCH /books/7'))], ['{}', '{"id":"7"}']);
  const refused = await call('DELETE /books/7');
  assert.deepEqual([refused.status, refused.headers.allow], [405, 'GET, HEAD, PATCH, PUT']);
  assert.equal((await call('OPTIONS /books')).headers.allow, 'GET, HEAD');
  assert.throws(() => web().resource('/none', {}), /must have index/);
});

test('routing by file', async (t) => {
  const at = scratch(t, {
    'index.mjs': "await 0; export default (req, res) => res.send('home');",
    'users/[id].cjs': 'exports.get = (req, res) => res.json(req.params);',
    'users/me.mts': "export const GET = (req: unknown, res: { send(text: string): void }) => res.send('me');",
    'docs/[...path].mjs': 'export const GET = (req, res) => res.json(req.params);',
    '_private.mjs': "export default (req, res) => res.send('private');",
    'broken.mjs': 'export const other = 1;',
  });
  const call = await serve(t, web().use(web.routes(at())));
  const expected = {
    '/': 'home',
    '/users/7': '{"id":"7"}',
    '/users/me': 'me',
    '/docs/a/b': '{"path":["a","b"]}',
    'POST /users/7': 405,
    '/_private': 404,
    '/broken': 500,
  };
  for (const [line, result] of Object.entries(expected)) assert.equal(await outcome(call(line)), result, line);
});

test('controllers reach only exported actions, and render the view of the same name', async (t) => {
  const at = scratch(t, {
    'controllers/home.cjs': 'module.exports = { index() {} };',
    'controllers/books.mjs': `
      export const show = async (req, res, id, part) => (id === '0' ? null : { id, part });
      export const save = { post: (req, res) => void setImmediate(() => res.send('saved')) };
      export const _helper = () => ({});
      export const cache = new Map();`,
    'views/home/index.ejs': 'home',
    'views/books/show.ejs': '<%= id %>/<%= part %>',
  });
  const call = await serve(
    t,
    web()
      .set('views', at('views'))
      .use(web.controllers(at('controllers'))),
  );
  const expected = {
    '/': 'home',
    '/home/': 'home',
    '/books/show/%3C7%3E/x': '&lt;7&gt;/x',
    'POST /books/save': 'saved',
    '/books/save': 405,
    '/books/show/0': 404,
  };
  for (const [line, result] of Object.entries(expected)) assert.equal(await outcome(call(line)), result, line);
  for (const path of [
    '/books/_helper',
    '/books/cache',
    '/home/constructor',
    '/home/__proto__',
    '/home/toString',
    '/books/default',
    '/..%2fcontrollers%2fhome',
  ]) {
    assert.equal(await outcome(call(path)), 404, path);
  }
});
