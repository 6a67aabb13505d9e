const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const os = require('node:os');
const { test } = require('node:test');

const output = (command, ...values) => execFileSync(command, values, { encoding: 'utf8' }).trim();

test('names agree with the system tools', () => {
  assert.equal(`${os.type()} ${os.hostname} ${os.release()} ${os.machine()}`, output('uname', '-snrm'));
  assert.equal(os.userInfo().username, output('id', '-un'));
});

test('figures are consistent', () => {
  assert.ok(os.availableParallelism() >= 1 && os.availableParallelism() <= os.cpus().length);
  assert.ok(os.freemem() > 0 && os.freemem() <= os.totalmem());
  assert.ok(
    Object.values(os.networkInterfaces())
      .flat()
      .some((it) => it.internal && it.cidr === '127.0.0.1/8'),
  );
});

test('a bad priority or process is refused', () => {
  assert.throws(() => os.setPriority(20), { code: 'ERR_OUT_OF_RANGE' });
  assert.throws(() => os.getPriority(-1), { name: 'SystemError', code: 'ERR_SYSTEM_ERROR' });
});
