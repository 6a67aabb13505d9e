// Packs the binary under test, and uses the archive where the checkout and the downloads cannot be seen.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');
const { launch, listening } = require('./processes.js');
const { freePort } = require('../support/sockets.js');

const checkout = path.join(__dirname, '../..');
const downloads = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'rondo');
const BUILD_FOLDERS = [checkout, downloads, path.dirname(process.execPath)];

/** A phrase of each licence that a component may name without bringing its text. */
const TERMS = {
  'Apache-2.0': 'TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION',
  'BSD-2-Clause': 'Redistribution and use in source and binary forms',
  'BSD-3-Clause': 'used to endorse or promote products',
  MIT: 'Permission is hereby granted, free of charge',
  'Unicode-3.0': 'UNICODE LICENSE V3',
};

const USES_EVERY_LIBRARY = `JSON.stringify([
  new Intl.NumberFormat('de').format(1234.5),
  crypto.createCipheriv('aes-128-ecb', Buffer.alloc(16), null).final('hex'),
  tls.createSecureContext().constructor.name,
  zlib.gunzipSync(zlib.gzipSync('text')).toString(),
  new (require('node:sqlite').DatabaseSync)(':memory:').prepare('select sqrt(4) root').get().root,
])`;

const run = (program, words, options) => execFileSync(program, words, { encoding: 'utf8', ...options }).trim();

/** The words for `unshare` that run a command with empty folders in place of those of the build. */
function isolated(...command) {
  const hide = 'while [ "$1" != -- ]; do [ ! -d "$1" ] || mount -t tmpfs none "$1" || exit; shift; done; shift';
  return [
    '--map-root-user',
    '--mount',
    'sh',
    '-c',
    `${hide}; cd /; exec "$@"`,
    'sh',
    ...BUILD_FOLDERS,
    '--',
    ...command,
  ];
}

test('the archive', async (t) => {
  const at = scratch(t);
  const archive = run(process.execPath, [path.join(checkout, 'scripts/package.js'), at()]);
  fs.mkdirSync(at('moved here'));
  run('tar', ['-xzf', archive, '-C', at('moved here'), '--strip-components=1']);
  const packed = (name) => at(`moved here/${name}`);
  const rondo = packed('bin/rondo');

  await t.test('needs only its own libraries and the system’s', () => {
    assert.equal(run('unshare', isolated('ls', '-A', checkout)), '');
    const results = JSON.parse(run('unshare', isolated(rondo, '-p', USES_EVERY_LIBRARY)));
    assert.deepEqual(results, ['1.234,5', '0143db63ee66b0cdff9f69917680151e', 'SecureContext', 'text', 2]);
  });

  await t.test('does not look in the folder of downloads, even where there is one', () => {
    for (const file of [rondo, ...fs.globSync(packed('lib/rondo/*'))]) {
      assert.ok(!fs.readFileSync(file).includes(downloads), file);
    }
    const maps = run(rondo, ['-p', `${USES_EVERY_LIBRARY}; fs.readFileSync('/proc/self/maps', 'utf8')`], { env: {} });
    const libraries = maps.match(/\/.*\.so[.\d]*$/gm);
    assert.deepEqual(
      libraries.filter((file) => BUILD_FOLDERS.some((folder) => file.startsWith(folder))),
      [],
    );
  });

  await t.test('has the types', () => {
    assert.deepEqual(fs.readFileSync(packed('types/web.d.ts')), fs.readFileSync(path.join(checkout, 'types/web.d.ts')));
  });

  await t.test('has a notice for every crate and library, and the terms of each', () => {
    const notices = fs.readFileSync(packed('NOTICES'), 'utf8');
    const sections = [...notices.matchAll(/^={80}\n(.+?) \((.+)\)\n\n([^\n]*\n.*)/gm)];
    const names = new Set(sections.map(([, title]) => title.replace(/ \d\S*$/, '')));
    const crates = run('cargo', ['tree', '-p', 'rondo', '-e', 'normal,no-proc-macro', '--prefix', 'none'], {
      cwd: checkout,
    });
    const packageOf = {
      libnode: 'nodejs',
      libcrypto: 'openssl',
      libssl: 'openssl',
      libz: 'libzlib',
      libgcc_s: 'libgcc',
      'libstdc++': 'libstdcxx',
    };
    const libraries = fs.globSync('lib/rondo/*', { cwd: packed('') }).map((file) => path.basename(file).split('.')[0]);
    const wanted = [
      ...crates.match(/^(?!rondo)\S+/gm),
      ...libraries.map(
        (name) => packageOf[name] ?? name.replace(/^libabsl_.*/, 'libabseil').replace(/^libicu.*/, 'icu'),
      ),
    ];
    assert.deepEqual(
      wanted.filter((name) => !names.has(name)),
      [],
    );
    assert.match(notices, /the V8 project authors/);
    const flowed = notices.replace(/\s+/g, ' ');
    for (const [, title, licence] of sections.filter((section) => section[3].includes('elsewhere in this file'))) {
      assert.ok(
        licence.split(/ OR |\//).some((name) => flowed.includes(TERMS[name.split(' ')[0]] ?? '\0')),
        title,
      );
    }
  });

  await t.test('serves the example application', async (t) => {
    const port = await freePort();
    const command = isolated(rondo, 'serve', '--workers', '2', packed('examples/gallery/app.js'));
    await listening(await launch(t, 'unshare', command, { PORT: port }), port, '127.0.0.1');
    const logIn = await fetch(`http://127.0.0.1:${port}/account/login`, {
      method: 'POST',
      body: new URLSearchParams({ name: 'Ada', password: 'a long password' }),
      redirect: 'manual',
    });
    const cookie = logIn.headers
      .getSetCookie()
      .map((it) => it.split(';')[0])
      .join('; ');
    const home = await fetch(`http://127.0.0.1:${port}/`, { headers: { cookie }, redirect: 'manual' });
    assert.equal(home.status, 200);
    assert.match(await home.text(), /Ada/);
  });
});
