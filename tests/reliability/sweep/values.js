'use strict';
// The arguments of the sweep, by name. Any of them may be taken as a path, so none leads out of the working folder.
const crypto = require('node:crypto');
const fs = require('node:fs');
const { PassThrough } = require('node:stream');
const zlib = require('node:zlib');

const { privateKey, publicKey } = crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' });
const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
const gzipped = zlib.gzipSync('abc');

const WORDS = `a file folder r r+ w utf8 utf16le latin1 hex base64 base64url buffer sha256 shake128 aes-256-gcm
  aes-256-cbc aes-256-ccm chacha20-poly1305 ec ed25519 prime256v1 der pem jwk raw spki pkcs8 gzip data error close
  bytes byob ::1 %E0%A4%A é€😀`.split(/\s+/);
const TEXTS = ['', 'a\0b', 'a\r\nb', '\ud800', 'select ?', 'a=b&c', ...WORDS];
const SMALL = [0, 1, 2, 7, 12, 16, 32, 33, 255];
/** Sizes that a function may accept, and then be long about. */
const LARGE = [65536, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32];
const ABSURD = [-1, -(2 ** 31), -(2 ** 53), 0.5, 2 ** 50, 2 ** 53 - 1, 2 ** 64, NaN, Infinity, -Infinity];

const named = (list, name = String) => Object.fromEntries(list.map((value) => [name(value), () => value]));

/** Each maker gets the call, whose `memory` makes a buffer and whose `sabotage` spoils all that the call uses. */
const MAKERS = {
  ...named([undefined, null, true, false, ...SMALL, ...LARGE, ...ABSURD]),
  ...named([0n, -1n, 2n ** 63n, 2n ** 200n], (value) => `${value}n`),
  ...named(TEXTS, JSON.stringify),
  longText: () => 'x'.repeat(70_000),
  symbol: () => Symbol('sweep'),
  bare: () => Object.create(null),
  array: () => [],
  sparse: () => Object.assign([], { 40: 'a' }),
  date: () => new Date(NaN),
  error: () => new Error('sweep'),
  callback: () => () => {},
  thrower: () => refuse,
  saboteur: (call) => () => call.sabotage(),
  circular() {
    const list = [];
    list.push(list);
    return list;
  },
  revoked() {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    return proxy;
  },
  coercesToNumber: (call) => ({ [Symbol.toPrimitive]: () => (call.sabotage(), 16) }),
  coercesToText: (call) => ({ [Symbol.toPrimitive]: () => (call.sabotage(), 'utf8') }),
  empty: () => Buffer.alloc(0),
  bytes12: (call) => Buffer.from(call.memory(12)),
  bytes16: (call) => Buffer.from(call.memory(16)),
  bytes32: (call) => Buffer.from(call.memory(32)),
  bytes70k: (call) => Buffer.from(call.memory(70_000)),
  gzipped: () => Buffer.from(gzipped),
  arrayBuffer: (call) => call.memory(32),
  shared: () => new Uint8Array(new SharedArrayBuffer(32)).fill(97),
  floats: (call) => new Float64Array(call.memory(32), 8),
  dataView: (call) => new DataView(call.memory(32), 8, 16),
  detached: (call) => spoiled(Buffer.from(call.memory(32)), (memory) => memory.transfer()),
  detachedMemory: (call) => spoiled(Buffer.from(call.memory(32)), (memory) => memory.transfer()).buffer,
  shrunk: (call) => spoiled(new Uint8Array(call.memory(32, true), 16, 16), (memory) => memory.resize(8)),
  lyingLength: (call) => lying(Buffer.from(call.memory(32)), { length: 1e6, byteLength: 1e6 }),
  lyingOffset: (call) => lying(Buffer.from(call.memory(32)), { byteOffset: 1e6 }),
  fakeBuffer: () => Object.create(Buffer.prototype),
  buffers: (call) => [Buffer.from(call.memory(32)), Buffer.from(call.memory(16))],
  sabotagedList: (call) =>
    Object.defineProperty([Buffer.from(call.memory(32))], 1, {
      enumerable: true,
      get: () => (call.sabotage(), Buffer.from('a')),
    }),
  texts: () => ['a', 'file'],
  pairs: () => [['a', 'file']],
  record: () => ({ a: 'file' }),
  descriptor: scratchDescriptor,
  privateKey: () => privateKey,
  publicKey: () => publicKey,
  secretKey: () => crypto.createSecretKey(Buffer.alloc(32)),
  pem: () => pem,
  aborted: () => AbortSignal.abort(),
  stream: () => new PassThrough(),
  receiver: (call) => call.receiver,
};

let opened = {};

/** A file of the sweep's own, opened anew once a call has closed it. */
function scratchDescriptor() {
  try {
    if (fs.fstatSync(opened.fd).ino === opened.ino) return opened.fd;
  } catch {
    // It is closed.
  }
  const fd = fs.openSync('opened', 'w+');
  fs.writeSync(fd, 'a'.repeat(100), 0);
  opened = { fd, ino: fs.fstatSync(fd).ino };
  return fd;
}

function refuse() {
  throw new Error('thrown by an argument');
}

function spoiled(view, spoil) {
  spoil(view.buffer);
  return view;
}

function lying(view, lies) {
  for (const [name, value] of Object.entries(lies)) Object.defineProperty(view, name, { value });
  return view;
}

/** The things made for one call. `interfere` closes or re-enters what is being called. */
class Call {
  #memories = [];
  #isSabotaged = false;
  /** The options that the function has asked for. */
  asked = new Set();

  constructor(receiver, interfere, shrinks) {
    Object.assign(this, { receiver, interfere, shrinks });
  }

  memory(size, isResizable = this.shrinks) {
    const memory = new ArrayBuffer(size, isResizable ? { maxByteLength: size } : {});
    new Uint8Array(memory).fill(97);
    this.#memories.push(memory);
    return memory;
  }

  spoilMemory() {
    for (const memory of this.#memories.splice(0)) {
      if (memory.detached) continue;
      if (memory.resizable) memory.resize(0);
      else memory.transfer(0);
    }
  }

  sabotage() {
    if (this.#isSabotaged) return;
    this.#isSabotaged = true;
    this.spoilMemory();
    this.interfere();
  }

  /** A recipe is a maker's name, or `{ options, trap }`: an object whose getter named `trap` sabotages. */
  make(recipe) {
    if (typeof recipe === 'string') return MAKERS[recipe](this);
    const values = Object.fromEntries(Object.entries(recipe.options).map(([key, name]) => [key, this.make(name)]));
    return new Proxy(values, {
      get: (target, key) => {
        // A small number as `fd` would be one of the runtime's own descriptors.
        if (typeof key === 'string' && key !== 'fd' && key !== 'handle') this.asked.add(key);
        if (key === recipe.trap) this.sabotage();
        return target[key];
      },
    });
  }
}

module.exports = { Call, LARGE: LARGE.map(String), NAMES: Object.keys(MAKERS), SMALL: SMALL.map(String) };
