const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');
const { Service } = require('./fixtures/harness.js');
const { until } = require('../support/waiting.js');

const APP = `
  const answer = require('./built/answer');
  const server = require('node:http').createServer((req, res) => {
    res.setHeader('X-Worker', process.pid);
    res.end(answer);
  });
  server.listen(0, '127.0.0.1', () => console.log(process.pid, 'listens on', server.address().port));
`;

/** An app that answers with the value of `expression`. `save` does as editors do, by renaming. */
function project(t, expression) {
  const folder = scratch(t)();
  const save = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, 'unsaved'), text);
    fs.renameSync(path.join(folder, 'unsaved'), path.join(folder, name));
  };
  const answerWith = (source) => save('built/answer.js', `module.exports = ${source}`);
  save('app.js', APP);
  if (expression !== undefined) answerWith(expression);
  const serve = (...options) => new Service(t, ['--workers', '2', ...options], '', { app: `${folder}/app.js` });
  return { folder, save, answerWith, serve };
}

const answers = (service, body) => until(async () => (await service.get()).body === body);

test('each save is served, and no request fails', async (t) => {
  const { answerWith, serve } = project(t, "'first'");
  const service = await serve('--watch').ready();
  const loads = [true, false].map((keepAlive) => service.load({ connections: 8, keepAlive }));
  t.after(() => Promise.all(loads.map((load) => load.stop())));
  for (const version of ['second', 'third', 'fourth']) {
    answerWith(`'${version}'`);
    await answers(service, version);
  }
  for (const load of loads) {
    await load.stop();
    assert.deepEqual(load.failures, []);
  }
  assert.match(service.output, /answer\.js has changed/);
});

test('the old code serves while the new is broken or gone', async (t) => {
  const { folder, answerWith, serve } = project(t, "'first'");
  const service = await serve('--watch').ready();
  answerWith('(');
  await service.says(/the old workers keep serving/);
  fs.rmSync(`${folder}/built`, { recursive: true });
  await service.says(/Cannot find module/);
  assert.equal((await service.get()).body, 'first');
  answerWith("'rebuilt'");
  await answers(service, 'rebuilt');
  answerWith("'edited'");
  await answers(service, 'edited');
});

test('an app that cannot start waits for the module that it lacks', async (t) => {
  const { answerWith, serve } = project(t);
  const service = serve('--watch');
  await service.says(/waiting for a file to change/);
  answerWith("'at last'");
  assert.equal((await (await service.ready()).get()).body, 'at last');
});

test('a signal ends the wait', async (t) => {
  const service = project(t).serve('--watch');
  await service.says(/waiting for a file to change/);
  service.primary.kill('SIGINT');
  assert.deepEqual(await service.ended, [0, null]);
});

test('--watch-path follows a tree, with the folders that it gains', async (t) => {
  const { folder, save, serve } = project(
    t,
    "require('node:fs').globSync('**/*.ejs', { cwd: __dirname + '/..' }).join()",
  );
  save('views/a.ejs', '');
  const service = await serve('--watch-path', `${folder}/views`).ready();
  save('views/new/b.ejs', '');
  await answers(service, 'views/a.ejs,views/new/b.ejs');
  fs.rmSync(`${folder}/views/new/b.ejs`);
  await answers(service, 'views/a.ejs');
});

test('a --watch-path that does not exist is refused', async (t) => {
  const service = project(t, "'first'").serve('--watch-path', 'veiws');
  assert.deepEqual(await service.ended, [1, null]);
  assert.match(service.output, /cannot watch files: veiws: No such file/);
});
