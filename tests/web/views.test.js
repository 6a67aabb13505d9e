const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const web = require('rondo:web');
const { scratch } = require('../support/scratch.js');
const { serve } = require('./client.js');

function withViews(t, files) {
  const at = scratch(t, files);
  const app = web().set('views', at());
  return { app, at, render: promisify(app.render).bind(app) };
}

test("EJS's tags, however the file was saved", async (t) => {
  const source =
    '<%# note %><%= text %>|<%- text %>|<%= locals.none %>|<%% x %%>\n<% for (const n of [1, 2]) { // each -%>\n  <%_ if (n > 1) { _%>\nb\n  <%_ } else { _%>\na\n<% } } %>';
  const { render } = withViews(t, { 'clean.ejs': source, 'windows.ejs': `\ufeff${source.replaceAll('\n', '\r\n')}` });
  for (const name of ['clean', 'windows'])
    assert.equal(await render(name, { text: `<"'&>` }), `&lt;&#34;&#39;&amp;&gt;|<"'&>||<% x %>\na\nb\n`);
});

test('includes and layouts', async (t) => {
  const { app, render } = withViews(t, {
    'pages/list.ejs': "<% layout('frames/inner', { title: 'T' }) %><%- include('item', { n: 1 }) %>",
    'pages/item.ejs': '<%= site %><%= n %>',
    'frames/inner.ejs': "<% layout('outer') %>[<%- body %>]",
    'frames/outer.ejs': '<%= locals.title %>(<%- body %>)',
    'loop.ejs': "<%- include('loop') %>",
  });
  app.locals.site = 'S';
  assert.equal(await render('pages/list', {}), 'T([S1])');
  app.set('view layout', 'frames/outer');
  assert.deepEqual(
    [await render('pages/item', { n: 2 }), await render('pages/item', { n: 2, layout: false })],
    ['(S2)', 'S2'],
  );
  await assert.rejects(render('pages/item', { n: 2, layout: __filename }), /must be in the views directory/);
  await assert.rejects(render('loop', {}), /nest over 100/);
  await assert.rejects(render('none', {}), /Failed to lookup view "none"/);
});

test("errors name the template's line", async (t) => {
  const { render } = withViews(t, {
    'runtime.ejs': 'one\n<% const a = 1;\n  missing(a); %>',
    'syntax.ejs': 'one\n<%= 1 %>\n\n<% if (( %>\n',
    'unclosed.ejs': 'one\n<%= 1',
    'outer.ejs': "\n\n\n\n<%- include('runtime') %>",
  });
  await assert.rejects(render('runtime', {}), /runtime\.ejs:3\n[^]* >> 3\| {3}missing[^]*missing is not defined/);
  await assert.rejects(render('outer', {}), { line: 3 });
  await assert.rejects(render('syntax', {}), { name: 'SyntaxError', line: 4 });
  await assert.rejects(render('unclosed', {}), /unclosed\.ejs:2/);
});

test('a template is compiled once, except in development', async (t) => {
  const { app, at, render } = withViews(t, { 'a.ejs': 'old' });
  await render('a', {});
  fs.writeFileSync(at('a.ejs'), 'new');
  assert.equal(await render('a', {}), 'old');
  app.set('env', 'development');
  assert.equal(await render('a', {}), 'new');
});

test('another engine plugs in', async (t) => {
  const { app, render } = withViews(t, { 'a.up': 'text' });
  app.engine('up', (path, { suffix }, done) => done(null, fs.readFileSync(path, 'utf8').toUpperCase() + suffix));
  assert.equal(await render('a.up', { suffix: '!' }), 'TEXT!');
});

test('BigPipe sends the frame first and pagelets as they come, compressed and with the nonce', async (t) => {
  const { app } = withViews(t, {
    'page.ejs': "<body><%- pagelet('slow', 'wait') %><%- pagelet('fast') %></body>",
    'item.ejs': '<b><%= text %></b>',
  });
  const [slow, fast, broken] = [Promise.withResolvers(), Promise.withResolvers(), Promise.withResolvers()];
  app.use(web.compress(), (_req, res) => {
    res.set('Content-Security-Policy', "style-src 'nonce-other'; script-src 'nonce-abc'");
    res.bigPipe('page', {
      slow: { view: 'item', data: slow.promise },
      fast: { view: 'item', data: () => fast.promise },
      broken: { data: broken.promise, fallback: 'Sorry' },
    });
  });
  const [response] = await once((await serve(t, app)).open('/', { 'accept-encoding': 'gzip' }).end(), 'response');
  const chunks = response.pipe(zlib.createGunzip()).setEncoding('utf8')[Symbol.asyncIterator]();
  const next = async () => (await chunks.next()).value;
  assert.match(await next(), /^<body><div data-pagelet="slow" aria-busy="true">wait<\/div>.*<\/div>$/);
  fast.resolve({ text: '</template><script>' });
  assert.match(
    await next(),
    /^<template data-for="fast" data-state="ready"><b>&lt;\/template&gt;&lt;script&gt;<\/b><\/template><script nonce="abc">/,
  );
  broken.reject(new Error('secret'));
  assert.match(await next(), /data-state="failed">Sorry</);
  slow.resolve({ text: 'last' });
  assert.match((await Array.fromAsync(chunks)).join(''), /<b>last<\/b>[^]*<\/body>$/);
});
