const assert = require('node:assert/strict');
const fs = require('node:fs');
const { describe, test } = require('node:test');
const { promisify } = require('node:util');
const { scratch } = require('../support/scratch.js');

const FORMS = {
  sync: async (name, ...values) => fs[`${name}Sync`](...values),
  callback: async (name, ...values) => promisify(fs[name])(...values),
  promise: (name, ...values) => fs.promises[name](...values),
};

for (const [form, call] of Object.entries(FORMS)) {
  describe(form, () => {
    test('contents come back as written, at any size', async (t) => {
      const at = scratch(t);
      for (const text of ['', 'é📚', 'x'.repeat(600_000)]) {
        await call('writeFile', at('f'), text);
        await call('appendFile', at('f'), '21', 'hex');
        assert.equal(await call('readFile', at('f'), 'utf8'), `${text}!`);
        assert.deepEqual(await call('readFile', at('f')), Buffer.from(`${text}!`));
        assert.equal((await call('stat', at('f'))).size, Buffer.byteLength(text) + 1);
      }
      assert.match(await call('readFile', '/proc/self/status', 'utf8'), /^Name:/);
    });

    test('a failure names its call and paths, also once the name is cached', async (t) => {
      const at = scratch(t, { file: '' });
      for (let round = 0; round < 2; round++) {
        const message = `ENOENT: no such file or directory, open '${at('none')}'`;
        await assert.rejects(call('readFile', at('none')), { message, code: 'ENOENT', errno: -2, path: at('none') });
        await assert.rejects(call('stat', at('file/x')), { code: 'ENOTDIR', syscall: 'stat' });
      }
      await assert.rejects(call('readFile', at()), { code: 'EISDIR', syscall: 'read' });
      await assert.rejects(call('rename', at('none'), at('b')), { path: at('none'), dest: at('b') });
      await assert.rejects(call('stat', 'a\0b'), { code: 'ERR_INVALID_ARG_VALUE' });
      await assert.rejects(call('rm', at()), { code: 'ERR_FS_EISDIR' });
    });

    test('trees are made, listed, copied and removed', async (t) => {
      const at = scratch(t, { 'kept/file': 'kept' });
      assert.equal(await call('mkdir', at('a/b/c'), { recursive: true }), at('a'));
      assert.equal(await call('mkdir', at('a/b/c'), { recursive: true }), undefined);
      await call('writeFile', at('a/b/f'), 'f', { mode: 0o640 });
      await call('utimes', at('a/b/f'), 1, 2.5);
      assert.deepEqual(await call('readdir', at('a'), { recursive: true }), ['b', 'b/c', 'b/f']);
      await call('symlink', at('kept'), at('a/link'));
      await call('cp', at('a'), at('x/copy'), { recursive: true, preserveTimestamps: true });
      const copied = await call('stat', at('x/copy/b/f'));
      assert.deepEqual([copied.mode & 0o777, copied.mtimeMs], [0o640, 2500]);
      assert.equal(await call('realpath', at('x/copy/link')), fs.realpathSync(at('kept')));
      await assert.rejects(call('cp', at('a'), at('a/b/inside'), { recursive: true }), { code: 'ERR_FS_CP_EINVAL' });
      await call('rm', at('a'), { recursive: true });
      assert.deepEqual([await call('readdir', at()), await call('readdir', at('kept'))], [['kept', 'x'], ['file']]);
    });

    test('a name that is not UTF-8 survives as bytes', async (t) => {
      const at = scratch(t);
      await call('writeFile', Buffer.from(at('\xff'), 'latin1'), '');
      assert.deepEqual(await call('readdir', at(), 'buffer'), [Buffer.from([0xff])]);
    });
  });
}

test('copying a file onto itself loses nothing', (t) => {
  const at = scratch(t, { a: 'text' });
  fs.linkSync(at('a'), at('b'));
  fs.copyFileSync(at('a'), at('b'));
  assert.equal(fs.readFileSync(at('a'), 'utf8'), 'text');
});

test('glob follows its pattern, and skips what is hidden or excluded', async (t) => {
  const cwd = scratch(t, { 'a.js': '', 'b/c.js': '', 'b/d.ts': '', 'b/.e.js': '', 'skip/f.js': '' })();
  assert.deepEqual(fs.globSync('**/*.js', { cwd, exclude: ['skip'] }), ['a.js', 'b/c.js']);
  assert.deepEqual(await Array.fromAsync(fs.promises.glob('b/*.{js,ts}', { cwd })), ['b/c.js', 'b/d.ts']);
  assert.deepEqual(fs.globSync('*/', { cwd }), ['b', 'skip']);
});

test('a Dir gives each entry once, and then is closed', async (t) => {
  const at = scratch(t, { a: '', 'b/c': '' });
  const dir = await fs.promises.opendir(at(), { recursive: true, bufferSize: 1 });
  assert.deepEqual((await Array.fromAsync(dir, (entry) => entry.name)).sort(), ['a', 'b', 'c']);
  assert.throws(() => dir.readSync(), { code: 'ERR_DIR_CLOSED' });
});

test('cp keeps names and link targets that are not UTF-8', async (t) => {
  const folder = scratch(t)();
  const odd = (text) => Buffer.from(`${folder}/${text}`, 'latin1');
  fs.mkdirSync(odd('from\xfe/d\xff'), { recursive: true });
  fs.writeFileSync(odd('from\xfe/d\xff/f\xe9'), 'kept');
  fs.symlinkSync(Buffer.from('d\xff/f\xe9', 'latin1'), odd('from\xfe/link'));
  fs.cpSync(odd('from\xfe'), odd('a\xfd'), { recursive: true });
  await fs.promises.cp(odd('from\xfe'), odd('b'), { recursive: true });
  for (const copy of ['a\xfd', 'b']) {
    assert.equal(fs.readFileSync(odd(`${copy}/d\xff/f\xe9`), 'utf8'), 'kept');
    assert.deepEqual(fs.readlinkSync(odd(`${copy}/link`), 'buffer'), odd('from\xfe/d\xff/f\xe9'));
  }
});

test('a rejection has the stack of the functions that await it, and a thrown error keeps its own', async (t) => {
  const missing = scratch(t)('missing');
  async function awaitsStat() {
    await Promise.all([fs.promises.stat(missing)]);
  }
  await assert.rejects(awaitsStat(), ({ stack }) => /^Error: ENOENT.*\n.*Promise\.all.*\n.*awaitsStat/.test(stack));
  function* readsSync() {
    yield fs.readFileSync(missing);
  }
  await assert.rejects(fs.promises.writeFile(`${missing}.new`, readsSync()), { stack: /at readsSync/ });
  const { stack } = await new Promise((resolve) => fs.stat(missing, resolve));
  assert.equal(stack, `Error: ENOENT: no such file or directory, stat '${missing}'`);
});

test('writev keeps the order of small, large and wide pieces', (t) => {
  const at = scratch(t);
  const small = Array.from({ length: 3000 }, (_, index) => Buffer.from(`${index},`));
  for (const pieces of [small, [...small, Buffer.alloc(5000, 'x')], [small[0], Uint16Array.of(0x6261), small[1]]]) {
    const expected = Buffer.concat(pieces.map((it) => new Uint8Array(it.buffer, it.byteOffset, it.byteLength)));
    const fd = fs.openSync(at('f'), 'w');
    assert.equal(fs.writevSync(fd, pieces), expected.length);
    fs.closeSync(fd);
    assert.deepEqual(fs.readFileSync(at('f')), expected);
  }
});
