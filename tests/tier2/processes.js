const { spawn } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { setTimeout: sleep } = require('node:timers/promises');

/** Runs a program until the test ends. A program that is missing fails the test. */
async function launch(t, command, values, env) {
  const child = spawn(command, values, {
    env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin`, ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  await once(child, 'spawn');
  const exit = once(child, 'exit');
  t.after(() => child.kill() && exit);
  return child;
}

/** Waits until `child` accepts connections there. */
async function listening(child, ...address) {
  while (child.exitCode === null) {
    const socket = net.connect(...address);
    const isUp = await once(socket, 'connect').catch(() => false);
    socket.destroy();
    if (isUp) return;
    await sleep(20);
  }
  throw new Error(`${child.spawnfile} ended with ${child.exitCode}`);
}

module.exports = { launch, listening };
