const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { DatabaseSync } = require('node:sqlite');
const { describe, test } = require('node:test');
const web = require('rondo:web');
const { scratch } = require('../support/scratch.js');
const { clientOf, serve } = require('./client.js');

/** An express-session store that answers late, and counts its calls. */
class SlowStore extends web.session.Store {
  texts = new Map();
  calls = 0;
  #later(done, work) {
    this.calls++;
    setTimeout(() => done(null, work()), 1);
  }
  get(id, done) {
    this.#later(done, () => JSON.parse(this.texts.get(id) ?? 'null'));
  }
  set(id, session, done) {
    this.#later(done, () => void this.texts.set(id, JSON.stringify(session)));
  }
  destroy(id, done) {
    this.#later(done, () => void this.texts.delete(id));
  }
}

/** Gives the client, and the app for more routes. */
async function start(t, options) {
  const at = scratch(t, { 'public/a.txt': 'a' });
  const app = web().set('trust proxy', 1);
  app.use(web.session(options.store ? options : { file: at('sessions.db'), ...options }), web.static(at('public')));
  app.get('/', (req, res) => res.json({ ...req.session, cookie: undefined }));
  app.post('/set/:key', (req, res) => res.json((req.session[req.params.key] = true)));
  app.post('/:action', (req, res, next) =>
    req.session[req.params.action]((error) => (error ? next(error) : res.end())),
  );
  const call = await serve(t, app);
  return { app, call, as: (cookie, line = '/') => call(line, { headers: { cookie } }) };
}

for (const [kind, storeOptions] of Object.entries({
  SQLite: () => ({}),
  'express-session store': () => ({ store: new SlowStore() }),
})) {
  describe(kind, () => {
    test('a session begins with its first change, under an id of ours', async (t) => {
      const { call, as } = await start(t, storeOptions());
      assert.equal((await call('/')).cookie, undefined);
      const { cookie, headers } = await as('sid=planted', 'POST /set/a');
      assert.match(headers['set-cookie'][0], /^sid=[\w-]{32}; Path=\/; HttpOnly; SameSite=Lax$/);
      assert.deepEqual([(await as(cookie)).text, (await as('sid=planted')).text], ['{"a":true}', '{}']);
      assert.match(
        (await call('POST /set/a', { headers: { 'x-forwarded-proto': 'https' } })).headers['set-cookie'][0],
        /; Secure/,
      );
    });

    test('regenerate and destroy end the old id', async (t) => {
      const { call, as } = await start(t, { ...storeOptions(), secret: 'key' });
      const old = (await call('POST /set/a')).cookie;
      const { cookie } = await as(old, 'POST /regenerate');
      await as(cookie, 'POST /set/b');
      assert.deepEqual([(await as(old)).text, (await as(cookie)).text], ['{}', '{"b":true}']);
      assert.equal((await as(cookie, 'POST /destroy')).cookie, 'sid=');
      assert.equal((await as(cookie)).text, '{}');
    });

    test('parallel changes to different keys are all kept, and revive no destroyed session', async (t) => {
      const { app, call, as } = await start(t, storeOptions());
      let gate;
      app.put('/', async (req, res) => {
        req.session.slow = true;
        delete req.session.a;
        await new Promise((resolve) => gate.resolve(resolve));
        res.end();
      });
      const { cookie } = await call('POST /set/a');
      async function overtake(line) {
        gate = Promise.withResolvers();
        const slow = as(cookie, 'PUT /');
        const release = await gate.promise;
        await as(cookie, line);
        release();
        await slow;
        return (await as(cookie)).json();
      }
      assert.deepEqual(await overtake('POST /set/b'), { b: true, slow: true });
      await as(cookie, 'POST /set/a');
      assert.deepEqual(await overtake('POST /destroy'), {});
    });

    test('sessions expire: by their cookie, or when left unused', async (t) => {
      let now = Date.now();
      t.mock.method(Date, 'now', () => now);
      for (const options of [{ cookie: { maxAge: '1h' }, rolling: true }, { idleTimeout: '1h' }]) {
        const { call, as } = await start(t, { ...storeOptions(), ...options });
        const { cookie } = await call('POST /set/a');
        for (const [minutes, text] of [
          [40, '{"a":true}'],
          [40, '{"a":true}'],
          [61, '{}'],
        ]) {
          now += minutes * 60_000;
          assert.equal((await as(cookie)).text, text);
        }
      }
    });

    test('a change is stored before a streamed response begins', async (t) => {
      const { app, call, as } = await start(t, storeOptions());
      app.get('/stream', (req, res) => res.write(`${(req.session.a = true)}`));
      const [response] = await once(call.open('/stream').end(), 'response');
      response.on('error', () => {});
      assert.equal((await as(response.headers['set-cookie'][0].split(';')[0])).text, '{"a":true}');
    });
  });
}

test('a static file touches no session', async (t) => {
  const store = new SlowStore();
  const { call, as } = await start(t, { store, rolling: true, saveUninitialized: true });
  const { cookie } = await call('/');
  const before = store.calls;
  assert.deepEqual(
    [(await as(cookie, '/a.txt')).cookie, (await call('/a.txt')).cookie, store.calls],
    [undefined, undefined, before],
  );
});

test('a change that cannot be stored fails the request', async (t) => {
  const store = Object.assign(new SlowStore(), { set: () => Promise.reject(new Error('down')) });
  const { status, cookie } = await (await start(t, { store })).call('POST /set/a');
  assert.deepEqual([status, cookie], [500, undefined]);
});

test('a response that waits for the store is not answered a second time', async (t) => {
  const { app, call } = await start(t, { store: new SlowStore() });
  app.get('/both', (req, res, next) => next(void res.json((req.session.a = true))));
  const { status, text } = await call('/both');
  assert.deepEqual([status, text], [200, 'true']);
});

test('expired rows are removed', async (t) => {
  const file = scratch(t, { 'old.db': fs.readFileSync(`${__dirname}/fixtures/sessions-v1.db`) })('old.db');
  using database = new DatabaseSync(file, { timeout: 5000 });
  database.exec("INSERT INTO sessions VALUES (x'00', 1, '{}')");
  web.session({ file });
  const expiries = database.prepare('SELECT expires FROM sessions');
  while (expiries.all().length > 1) await new Promise(setImmediate);
  assert.ok(expiries.get().expires > Date.now());
});

test('cross-site requests may not change state', async (t) => {
  const { call } = await start(t, { csrf: { trustedOrigins: ['https://partner.test'] } });
  for (const [headers, status] of [
    [{ 'sec-fetch-site': 'cross-site' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
    [{ origin: 'http://other.test' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'same-origin' }, 200],
    [{ origin: `http://127.0.0.1:${call.port}` }, 200],
    [{ 'sec-fetch-site': 'cross-site', origin: 'https://partner.test' }, 200],
  ]) {
    assert.equal((await call('POST /set/a', { headers })).status, status, JSON.stringify(headers));
  }
  assert.equal((await call('/', { headers: { 'sec-fetch-site': 'cross-site' } })).status, 200);
});

test('processes share the default store, which is private and outlives SIGKILL', async (t) => {
  const state = scratch(t)();
  async function launch() {
    const child = spawn(process.execPath, [`${__dirname}/fixtures/session-app.js`], {
      env: { ...process.env, XDG_STATE_HOME: state },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    t.after(() => child.kill('SIGKILL'));
    return { child, call: clientOf(Number(await once(child.stdout, 'data'))) };
  }
  const workers = await Promise.all([launch(), launch()]);
  const headers = { cookie: (await workers[0].call('POST /first')).cookie };
  await Promise.all(Array.from({ length: 30 }, (_, index) => workers[index % 2].call(`POST /k${index}`, { headers })));
  await Promise.all(workers.map(({ child }) => child.kill('SIGKILL') && once(child, 'exit')));
  assert.equal(Object.keys((await (await launch()).call('/', { headers })).json()).length, 31);
  for (const name of fs.readdirSync(state, { recursive: true }))
    assert.equal(fs.statSync(`${state}/${name}`).mode & 0o077, 0, name);
});

test('a store of format 1 opens, and any other file is refused unchanged', async (t) => {
  const stored = fs.readFileSync(`${__dirname}/fixtures/sessions-v1.db`);
  const newer = Buffer.from(stored);
  // Where SQLite keeps user_version.
  newer.writeUInt32BE(2, 60);
  const at = scratch(t, { 'v1.db': stored, 'v2.db': newer, 'text.db': 'x'.repeat(200) });
  const { as } = await start(t, { file: at('v1.db') });
  assert.equal((await as('sid=kept')).text, '{"name":"é📚","list":[1,null]}');
  assert.throws(() => web.session({ file: at('v2.db') }), /format version 2/);
  assert.throws(() => web.session({ file: at('text.db') }), /not a database/);
  assert.ok(fs.readFileSync(at('v2.db')).equals(newer));
});

/** One process's view of a shared store. `gates` hold its next call of a method until they resolve. */
function viewOf(texts) {
  const gates = {};
  const gated =
    (name, work) =>
    async (id, ...rest) => {
      const gate = gates[name];
      delete gates[name];
      await gate?.();
      rest.at(-1)(null, work(id, rest[0]));
    };
  return {
    gates,
    get: gated('get', (id) => JSON.parse(texts.get(id) ?? 'null')),
    set: gated('set', (id, session) => void texts.set(id, JSON.stringify(session))),
    destroy: gated('destroy', (id) => void texts.delete(id)),
  };
}

for (const [line, method, expected] of [
  ['POST /set/b', 'set', { a: true, b: true, c: true }],
  ['POST /destroy', 'destroy', {}],
]) {
  test(`${line} is made again if another process overwrites it in an external store`, async (t) => {
    const texts = new Map();
    const [quick, slow] = [viewOf(texts), viewOf(texts)];
    const [one, other] = [await start(t, { store: quick }), await start(t, { store: slow })];
    const { cookie } = await one.call('POST /set/a');
    const [hasRead, hasWritten] = [Promise.withResolvers(), Promise.withResolvers()];
    slow.gates.set = () => (hasRead.resolve(), hasWritten.promise);
    const overwriting = other.as(cookie, 'POST /set/c');
    await hasRead.promise;
    quick.gates[method] = () => {
      quick.gates.get = () => (hasWritten.resolve(), overwriting);
    };
    await one.as(cookie, line);
    assert.deepEqual((await one.as(cookie)).json(), expected);
  });
}
