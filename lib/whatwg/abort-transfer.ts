// AbortSignals that can be sent to another thread, where a port tells their stand-in of the abort.

import { invalidArgType } from '../internal/errors/common.ts';
import { addAbortListener } from '../internal/events/abort.ts';
import { type Cloning, kCloning } from '../internal/serialize.ts';
import { AbortController, AbortSignal, abortSignal, createAbortSignal, isAbortSignal } from './abort.ts';
import { MessageChannel, type MessagePort } from './messaging.ts';

type Packed = { reason: unknown } | { port: MessagePort };

const transferring: Cloning<AbortSignal> = {
  revive: ['whatwg/abort-transfer', 'reviveSignal'],
  transfer(signal) {
    if (signal.aborted) return { data: { reason: signal.reason } };
    const { port1, port2 } = new MessageChannel();
    addAbortListener(signal, () => {
      port1.postMessage(signal.reason);
      port1.close();
    });
    return { data: { port: port2 }, transfer: [port2] };
  },
};

export function reviveSignal(packed: Packed): AbortSignal {
  if ('reason' in packed) return AbortSignal.abort(packed.reason);
  const signal = createAbortSignal();
  packed.port.once('message', (reason: unknown) => abortSignal(signal, reason)).unref();
  return signal;
}

export function transferableAbortSignal(signal: AbortSignal): AbortSignal {
  if (!isAbortSignal(signal)) throw invalidArgType('signal', 'AbortSignal', signal);
  return Object.defineProperty(signal, kCloning, { value: transferring });
}

export function transferableAbortController(): AbortController {
  const controller = new AbortController();
  transferableAbortSignal(controller.signal);
  return controller;
}
