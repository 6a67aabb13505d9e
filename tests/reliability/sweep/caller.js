'use strict';
// The child of the sweep. It keeps each list of arguments that brings a new outcome and varies those, so that it
// gets past one check after another. Before each call it notes the call in a file, for whoever finds it dead.
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { seeded } = require('../../support/random.js');
const { close, ignore } = require('./instances.js');
const { listTargets } = require('./targets.js');
const { Call, LARGE, NAMES, SMALL } = require('./values.js');

const { seed, calls, only, after, journal } = JSON.parse(process.argv[2]);
const journalFd = fs.openSync(journal, 'r+');
const { writeSync } = fs;
const note = (entry) => writeSync(journalFd, `${JSON.stringify(entry)}\n`, 0);

/** Their work rightly grows with a number. */
const COSTLY =
  /pbkdf2|scrypt|argon2|hkdf|generate|Prime|DiffieHellman|[rR]andomBytes|prng|rng|alloc|truncate|concat|[hH]ash|Histogram|\.copy$|buffer\.(Slow)?Buffer(\.from)?$|deriveBits/;
const TAKES_DESCRIPTOR = /^(fs|tty)\.|respondWithFD|loadEnvFile/;
const MOST_ARGUMENTS = 6;
const CALLS_FOR_A_RECEIVER = 8;

function namesFor(target) {
  const names = COSTLY.test(target.name) ? NAMES.filter((name) => !LARGE.includes(name)) : NAMES;
  if (TAKES_DESCRIPTOR.test(target.name)) return { names, firsts: names.filter((it) => !SMALL.includes(it)) };
  const others = names.filter((it) => it !== 'descriptor');
  return { names: others, firsts: others };
}

function vary({ recipes, asked }, { names, firsts }, { below, pick }) {
  const varied = [...recipes];
  const at = Math.min(below(2) ? below(varied.length + 1) : Math.max(0, varied.length - below(2)), MOST_ARGUMENTS - 1);
  const old = varied[at];
  if (old?.options && asked.length > 0 && below(6) > 0) {
    const trap = below(4) === 0 ? pick(asked) : old.trap;
    varied[at] = { options: { ...old.options, [pick(asked)]: pick(names) }, trap };
  } else if (below(8) === 0) varied[at] = { options: {} };
  else if (at > 0 && below(10) === 0) varied[at] = 'callback';
  else varied[at] = pick(at === 0 ? firsts : names);
  return varied;
}

function attempt(target, receiver, values) {
  try {
    const result = target.isClass ? new target.run(...values) : target.run.apply(receiver, values);
    if (result instanceof Promise) result.catch(ignore);
    return `${typeof result} from ${values.length}`;
  } catch (error) {
    return error instanceof Error ? error.message.replace(/(Received|['"]?\d).*/s, '').slice(0, 60) : 'thrown';
  }
}

async function sweep(target) {
  const random = seeded(seed + target.name);
  const choices = namesFor(target);
  const kept = [{ recipes: [], asked: [] }];
  const outcomes = new Set();
  let receiver;
  const mostCalls = target.name.endsWith(':get') ? 2 : (target.mostCalls ?? Infinity);
  for (let count = 0; count < Math.min(calls, mostCalls); count++) {
    const recipes = vary(random.below(2) ? kept.at(-1) : random.pick(kept), choices, random);
    const state = target.isMethod ? random.pick(['open', 'open', 'open', 'open', 'open', 'closed', 'forged']) : '';
    note({ target: target.name, state, recipes });
    const reenters = random.below(2) === 0;
    const interfere = () => (reenters ? attempt(target, receiver, values) : target.isMethod && close(receiver));
    const call = new Call(undefined, interfere, random.below(2) === 0);
    if (count % CALLS_FOR_A_RECEIVER === 0 || !(receiver instanceof EventEmitter)) {
      if (target.isMethod) close(receiver);
      receiver = target.receiver(call);
      if (receiver instanceof Promise) receiver = await receiver;
    }
    call.receiver = target.isMethod ? receiver : {};
    if (state === 'closed' && count % CALLS_FOR_A_RECEIVER > 3) close(receiver);
    const values = recipes.map((recipe) => call.make(recipe));
    const self = state === 'forged' ? Object.create(Object.getPrototypeOf(receiver)) : receiver;
    const outcome = attempt(target, self, values) + call.asked.size;
    // Work that is still under way must survive the loss of its buffers.
    if (random.below(2) === 0) call.spoilMemory();
    if (!outcomes.has(outcome)) kept.push({ recipes, asked: [...call.asked] });
    outcomes.add(outcome);
    if (count % CALLS_FOR_A_RECEIVER === 3) await nextTurn();
  }
  if (target.isMethod) close(receiver);
}

async function main() {
  process.on('uncaughtException', ignore).on('unhandledRejection', ignore).removeAllListeners('warning');
  fs.mkdirSync('folder', { recursive: true });
  const targets = (await listTargets(new Call())).filter(({ name }) => new RegExp(only).test(name));
  for (const target of targets.slice(targets.findIndex(({ name }) => name === after) + 1)) {
    if (target.name.startsWith('fs')) {
      for (const name of ['file', 'opened']) fs.rmSync(name, { force: true, recursive: true });
      fs.writeFileSync('file', 'a'.repeat(100));
    }
    await sweep(target);
  }
  await nextTurn();
  note({ swept: targets.length });
}

const keepAlive = setInterval(ignore, 1000);
main().then(
  () => clearInterval(keepAlive),
  (error) => {
    writeSync(2, `${error?.stack ?? error}\n`);
    process.exit(1);
  },
);
