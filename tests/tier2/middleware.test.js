// npm's middleware, unchanged, on rondo:web.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const web = require('rondo:web');
const { scratch } = require('../support/scratch.js');
const { serve } = require('../web/client.js');

const hello = (_req, res) => res.json({ hello: true });

test('cors', async (t) => {
  const call = await serve(
    t,
    web()
      .use(require('cors')({ origin: ['https://a.test'] }))
      .put('/', hello),
  );
  const preflight = await call('OPTIONS /', {
    headers: { origin: 'https://a.test', 'access-control-request-method': 'PUT' },
  });
  assert.deepEqual([preflight.status, preflight.headers['access-control-allow-origin']], [204, 'https://a.test']);
  const { headers } = await call('PUT /', { headers: { origin: 'https://b.test' } });
  assert.deepEqual([headers['access-control-allow-origin'], headers.vary], [undefined, 'Origin']);
});

test('helmet, whose nonce BigPipe picks up', async (t) => {
  const at = scratch(t, { 'page.ejs': "<%- pagelet('part') %>", 'part.ejs': 'part' });
  const helmet = require('helmet')({ contentSecurityPolicy: { directives: { scriptSrc: [() => "'nonce-abc'"] } } });
  const { headers, text } = await (
    await serve(
      t,
      web()
        .set('views', at())
        .use(helmet, (_req, res) => res.bigPipe('page', { part: {} })),
    )
  )('/');
  assert.equal(headers['x-frame-options'], 'SAMEORIGIN');
  assert.match(text, /part<\/template><script nonce="abc">/);
});

test('morgan', async (t) => {
  const { promise: line, resolve: write } = Promise.withResolvers();
  const morgan = require('morgan')(':remote-addr :method :url :status :res[content-length] :response-time', {
    stream: { write },
  });
  await (
    await serve(t, web().use(morgan).use('/api', web.Router().get('/a', hello)))
  )('/api/a?b');
  assert.match(await line, /^127\.0\.0\.1 GET \/api\/a\?b 200 14 [\d.]+\n$/);
});

test('cookie-parser', async (t) => {
  const app = web().use(require('cookie-parser')('key'), (req, res) =>
    res.cookie('a', 'b', { signed: true }).json(req.signedCookies),
  );
  const call = await serve(t, app);
  assert.deepEqual((await call('/', { headers: { cookie: (await call('/')).cookie } })).json(), { a: 'b' });
});

const SESSIONS = {
  'web.session': (t) => web.session({ file: scratch(t)('sessions.db') }),
  'express-session': () => require('express-session')({ secret: 'key', resave: false, saveUninitialized: false }),
};

for (const [name, session] of Object.entries(SESSIONS)) {
  test(`passport, on ${name}`, async (t) => {
    const passport = new (require('passport').Passport)();
    passport.use(
      new (require('passport-local'))((user, password, done) => done(null, password === 'right' && { user })),
    );
    passport.serializeUser(({ user }, done) => done(null, user));
    passport.deserializeUser((user, done) => done(null, { user }));
    const app = web().use(session(t), web.urlencoded(), passport.session());
    app.post('/login', passport.authenticate('local', { successRedirect: '/' }));
    app.post('/logout', (req, res, next) => req.logout((error) => (error ? next(error) : res.end())));
    const call = await serve(
      t,
      app.get('/', (req, res) => res.json(req.user ?? null)),
    );
    const logIn = (password) =>
      call('POST /login', {
        headers: { 'content-type': 'application/x-www-form-urlencoded' },
        body: `username=u&password=${password}`,
      });
    assert.equal((await logIn('wrong')).status, 401);
    const headers = { cookie: (await logIn('right')).cookie };
    assert.deepEqual((await call('/', { headers })).json(), { user: 'u' });
    await call('POST /logout', { headers });
    assert.equal((await call('/', { headers })).json(), null);
  });
}

test("Express's routers mount on an app, and an app on Express", async (t) => {
  const express = require('express');
  const inner = web().use(web.session({ file: scratch(t)('sessions.db') }));
  inner.use(
    '/r',
    express.Router().get('/:id', (req, res) => res.json([req.baseUrl, req.params.id, typeof req.session])),
  );
  const outer = express();
  const call = await serve(
    t,
    outer.use('/w', (req, res, next) => inner(req, res, next)).use((req, res) => res.json(req.app === outer)),
  );
  assert.deepEqual([(await call('/w/r/7')).json(), (await call('/w/other')).json()], [['/w/r', '7', 'object'], true]);
});
