const assert = require('node:assert/strict');
const { test } = require('node:test');

test('process.env holds strings, under any name that the system takes', () => {
  Object.assign(process.env, { RONDO_NUMBER: 1, 7: 'seven', 'A=B': 'refused', RONDO_CUT: 'a\0b' });
  const copy = structuredClone(process.env);
  assert.deepEqual([copy.RONDO_NUMBER, copy[7], copy['A=B'], copy.RONDO_CUT], ['1', 'seven', undefined, 'a']);
  delete process.env[7];
  assert.equal(7 in process.env, false);
  assert.throws(() => (process.env.RONDO_SYMBOL = Symbol()), TypeError);
});

test('setting TZ moves local time', () => {
  process.env.TZ = 'Asia/Tokyo';
  assert.equal(new Date(0).getHours(), 9);
});

test('hrtime borrows from the seconds', () => {
  const [seconds, nanoseconds] = process.hrtime([0, 1e9 - 1]);
  assert.ok(nanoseconds >= 0 && nanoseconds < 1e9);
  assert.ok(BigInt(seconds) * 1_000_000_000n < process.hrtime.bigint());
});

test('bad arguments are named', () => {
  assert.throws(() => (process.exitCode = 1.5), { code: 'ERR_OUT_OF_RANGE' });
  assert.throws(() => process.kill(process.pid, 'toString'), { code: 'ERR_UNKNOWN_SIGNAL' });
  assert.throws(() => process.on('SIGKILL', () => {}), { code: 'EINVAL' });
  assert.throws(() => process.chdir('/no/such/folder'), { code: 'ENOENT', dest: '/no/such/folder' });
  assert.throws(() => process.setuid('no such user'), { code: 'ERR_UNKNOWN_CREDENTIAL' });
});

test('the report names the C library, for packages that choose a binary by it', () => {
  const { header, sharedObjects } = process.report.getReport();
  assert.equal(
    header.glibcVersionRuntime !== undefined,
    sharedObjects.some((path) => path.includes('libc.so.6')),
  );
});
