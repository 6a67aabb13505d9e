// Says whose code a profile's samples are in, over all threads and over the main ones alone:
//
//   perf record -g rondo --perf-basic-prof --interpreted-frames-native-stack program.js
//   perf script -F pid,tid,ip,sym,dso | rondo bench/shares.js
const fs = require('node:fs');
const path = require('node:path');

const OWNERS = ['kernel', 'V8', 'program', 'libraries', 'Rondo'];
const BINARY = `/${path.basename(process.execPath)}`;
/** Rust's own library is mostly generic code, which counts as its user's. */
const OWN_RUST = /rondo|^<*(?:std|core|alloc|hashbrown)::|^__rust/;

/** A builtin works for the function that called it. One that has no name is from the snapshot, so it is Rondo's. */
function ownerOfScript(frames) {
  const caller = frames.find(({ name }) => /^JS:|^Builtins_InterpreterEntryTrampoline/.test(name));
  if (caller === undefined) return 'V8';
  return caller.name.startsWith('JS:') && !caller.name.includes('node:') ? 'program' : 'Rondo';
}

function ownerOf(frames) {
  const [{ name, file }] = frames;
  if (file.includes('kernel')) return 'kernel';
  if (name.startsWith('Builtins_') || file.includes('/perf-')) return ownerOfScript(frames);
  if (/libnode|libabsl/.test(file) || /^<*v8[:_]/.test(name)) return 'V8';
  return file.endsWith(BINARY) && OWN_RUST.test(name) ? 'Rondo' : 'libraries';
}

function readSample(text) {
  const [, pid, tid] = /(\d+)\/(\d+)/.exec(text) ?? [];
  const frames = Array.from(text.matchAll(/^\t *[\da-f]+ (.*) \((.*)\)$/gm), ([, name, file]) => ({ name, file }));
  return frames.length > 0 ? { isMain: pid === tid, owner: ownerOf(frames) } : [];
}

function percentages(samples) {
  const byOwner = Object.groupBy(samples, ({ owner }) => owner);
  const share = (owner) => Math.round((100 * (byOwner[owner]?.length ?? 0)) / samples.length);
  return Object.fromEntries(OWNERS.map((owner) => [owner, share(owner)]));
}

const samples = fs.readFileSync(0, 'utf8').split('\n\n').flatMap(readSample);
if (samples.length === 0) throw new Error('The input has no samples with call stacks');
console.table({ 'all threads': percentages(samples), 'main threads': percentages(samples.filter((it) => it.isMain)) });
