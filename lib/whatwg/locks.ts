// Web Locks, shared by all threads of the process.

import * as native from 'binding:worker';
import { illegalConstructor, invalidThis } from '../internal/errors/common.ts';
import { type SignalLike, addAbortListener } from '../internal/events/abort.ts';
import { process, thread } from '../internal/process/process.ts';
import { kPermit } from '../internal/symbols.ts';
import { validateAbortSignal, validateFunction, validateOneOf } from '../internal/validators.ts';
import { DOMException } from './dom-exception.ts';
import { defineInterface, toDictionary } from './webidl.ts';

type Mode = 'exclusive' | 'shared';
type Use = (lock: Lock | null) => unknown;

interface LockOptions {
  mode?: Mode;
  ifAvailable?: boolean;
  steal?: boolean;
  signal?: SignalLike & { reason?: unknown };
}

const requests = new Map<number, (isGranted: boolean) => void>();

function onNews(id: number, isGranted: boolean): void {
  requests.get(id)?.(isGranted);
}

class Lock {
  readonly #name: string;
  readonly #mode: Mode;

  constructor(key: symbol, name: string, mode: Mode) {
    if (key !== kPermit) throw illegalConstructor();
    this.#name = name;
    this.#mode = mode;
  }

  get name(): string {
    return this.#name;
  }

  get mode(): Mode {
    return this.#mode;
  }
}

function checkRequest(name: string, { mode, ifAvailable, steal, signal }: LockOptions): void {
  const refuse = (message: string) => {
    throw new DOMException(message, 'NotSupportedError');
  };
  validateOneOf(mode, 'options.mode', ['exclusive', 'shared']);
  validateAbortSignal(signal, 'options.signal');
  if (name.startsWith('-')) refuse('Lock name may not start with hyphen');
  if (ifAvailable && steal) refuse('ifAvailable and steal are mutually exclusive');
  if (steal && mode !== 'exclusive') refuse(`mode: "${mode}" and steal are mutually exclusive`);
  if (signal && (steal || ifAvailable)) refuse('signal cannot be used with steal or ifAvailable');
  if (signal?.aborted) throw signal.reason;
}

class LockManager {
  constructor() {
    throw illegalConstructor();
  }

  async request(givenName: string, givenOptions?: LockOptions | Use, givenUse?: Use): Promise<unknown> {
    if (this !== locks) throw invalidThis('LockManager');
    const use = givenUse ?? givenOptions;
    validateFunction(use, 'callback');
    const name = `${givenName}`;
    const options = toDictionary(givenUse === undefined ? null : (givenOptions as LockOptions), 'options');
    const { mode = 'exclusive', ifAvailable = false, steal = false, signal } = options;
    checkRequest(name, { mode, ifAvailable, steal, signal });

    const id = native.requestLock(name, mode === 'shared', ifAvailable, steal, onNews);
    if (id === undefined) return Promise.resolve(null).then(use);
    const granted = Promise.withResolvers<void>();
    const stolen = Promise.withResolvers<never>();
    requests.set(id, (isGranted) => {
      if (isGranted) granted.resolve();
      else stolen.reject(new DOMException('The operation was aborted', 'AbortError'));
    });
    try {
      {
        using _listening = signal && addAbortListener(signal, () => granted.reject(signal.reason));
        await granted.promise;
      }
      return await Promise.race([use(new Lock(kPermit, name, mode)), stolen.promise]);
    } finally {
      requests.delete(id);
      native.releaseLock(name, id);
    }
  }

  async query(): Promise<{ held: object[]; pending: object[] }> {
    if (this !== locks) throw invalidThis('LockManager');
    const ownFirst = (one: unknown[], other: unknown[]) => +(other[1] === thread.id) - +(one[1] === thread.id);
    const snapshot = { held: [] as object[], pending: [] as object[] };
    for (const [name, threadId, isShared, isHeld] of native.listLocks().sort(ownFirst)) {
      const request = { name, mode: isShared ? 'shared' : 'exclusive', clientId: `node-${process.pid}-${threadId}` };
      snapshot[isHeld ? 'held' : 'pending'].push(request);
    }
    return snapshot;
  }
}

defineInterface(Lock);
defineInterface(LockManager);

export const locks: LockManager = Object.create(LockManager.prototype);
