'use strict';
// What the sweep calls. Whatever starts a program or chooses a peer is left out here, and is swept by way of
// pinned.js. What signals other processes, changes credentials or ends the process is not swept.
const { EventEmitter } = require('node:events');
const inspector = require('node:inspector');
const web = require('rondo:web');
const { INSTANCES, close } = require('./instances.js');
const { FEW, STARTED, listPinned } = require('./pinned.js');

const MODULES =
  `assert async_hooks buffer console crypto diagnostics_channel events fs fs/promises http http2 module net os path
  perf_hooks querystring readline sqlite stream stream/consumers stream/promises stream/web string_decoder timers
  timers/promises tls tty url util util/types v8 vm worker_threads zlib`.split(/\s+/);
const GLOBALS =
  `atob btoa structuredClone Blob File Headers Request Response FormData TextDecoder TextEncoder URLPattern
  DOMException Event MessageEvent`.split(/\s+/);
const PROCESS =
  `availableMemory binding constrainedMemory cpuUsage cwd emitWarning getActiveResourcesInfo getBuiltinModule getgroups
  hrtime loadEnvFile memoryUsage nextTick ref resourceUsage setSourceMapsEnabled threadCpuUsage unref`.split(/\s+/);

const LEFT_OUT = new RegExp(
  `^(_.*|constructor|connect|createConnection|listen|bind|sendto|spawn|.*Membership|ClientRequest|WebSocket|Worker|
  setGlobalProxyFromEnv|setPriority|register|registerHooks|runMain|Module|enableCompileCache|setEngine|setFips|
  loadExtension|setFlagsFromString|.*HeapSnapshot.*|queryObjects|start.*Profile|setInterval|setDefaultHighWaterMark|
  setEnvironmentData|init)$`.replace(/\s/g, ''),
);
const ALSO_LEFT_OUT = new Set([
  'http.get',
  'http.request',
  'Udp.send',
  'Udp.address',
  'WebRequest.app',
  'WebResponse.app',
]);

const SHARED = new Set([Object, Function, Uint8Array, EventEmitter, EventTarget].map((it) => it.prototype));

/** The functions and accessors of an object, as `[name, function]`. */
function* membersOf(object) {
  for (let level = object; level && !SHARED.has(level); level = Object.getPrototypeOf(level)) {
    for (const [name, { value, get, set }] of Object.entries(Object.getOwnPropertyDescriptors(level))) {
      if (LEFT_OUT.test(name)) continue;
      if (typeof value === 'function') yield [name, value];
      if (get) yield [`${name}:get`, get];
      if (set) yield [`${name}:set`, set];
    }
    if (level.constructor?.name === 'Duplex') return;
  }
}

function* functionsOf(label, holder, names = Object.keys(holder), depth = 0) {
  for (const name of names) {
    const run = LEFT_OUT.test(name) ? undefined : holder[name];
    if (typeof run !== 'function' || run === holder) continue;
    const isClass = /^[A-Z]/.test(name);
    yield { name: `${label}.${name}`, run, isClass, receiver: () => holder };
    if (depth > 0 || !isClass) continue;
    const statics = Object.getOwnPropertyNames(run).filter((it) => /^(?!caller|arguments)[a-z]/.test(it));
    yield* functionsOf(`${label}.${name}`, run, statics, 1);
  }
}

async function listTargets(call) {
  const targets = MODULES.flatMap((name) => [...functionsOf(name, require(`node:${name}`))]);
  targets.push(...functionsOf('global', globalThis, GLOBALS), ...functionsOf('process', process, PROCESS));
  targets.push(...functionsOf('process.report', process.report, ['getReport', 'writeReport']));
  targets.push(...functionsOf('process.finalization', process.finalization), ...functionsOf('web', web));
  for (const name of ['Network', 'NetworkResources', 'DOMStorage'])
    targets.push(...functionsOf(`inspector.${name}`, inspector[name]));
  for (const [kind, receiver] of Object.entries({ ...INSTANCES, ...STARTED })) {
    const sample = await receiver(call);
    const mostCalls = kind in STARTED ? FEW : Infinity;
    for (const [name, run] of membersOf(sample))
      targets.push({ name: `${kind}.${name}`, run, receiver, mostCalls, isMethod: true });
    close(sample);
  }
  const byName = new Map(targets.toReversed().map((target) => [target.name, target]));
  const isSwept = (target) => byName.get(target.name) === target && !ALSO_LEFT_OUT.has(target.name);
  return [...targets.filter(isSwept), ...(await listPinned())];
}

module.exports = { listTargets };
