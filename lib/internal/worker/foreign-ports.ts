// moveMessagePortToContext. Nothing of this context may reach the other, so the port there is a stand-in.

import { structuredClone } from '../../whatwg/structured-clone.ts';
import type { MessageEvent } from '../../whatwg/message-event.ts';
import { codedError } from '../errors/coded.ts';
import { globalOf } from '../vm/context.ts';
import { Script } from '../vm/script.ts';
import { type MessagePort, isClosed, settleIn } from './ports.ts';

type Operate = (method: 'postMessage' | 'start' | 'close' | 'ref' | 'unref' | 'hasRef', values: unknown[]) => unknown;

/** This runs in the other context, from its source, so it can use nothing around it. */
function defineStandIn() {
  class DOMException extends Error {}
  const copyError = ({ name, message, code }: Error & { code?: unknown }) =>
    Object.assign(new (name === 'DataCloneError' ? DOMException : Error)(message), { name, code });
  const operators = new WeakMap<object, Operate>();
  class MessagePort {}
  for (const method of ['postMessage', 'start', 'close', 'ref', 'unref', 'hasRef'] as const) {
    function value(this: object, ...values: unknown[]) {
      try {
        return operators.get(this)!(method, values);
      } catch (error) {
        throw copyError(error as Error);
      }
    }
    Object.defineProperty(MessagePort.prototype, method, { value, writable: true, configurable: true });
  }
  return (operate: Operate) => {
    const port = new MessagePort() as Record<string, ((event: object) => void) | undefined>;
    operators.set(port, operate);
    const hear = (type: string, data: unknown, ports: object[]) =>
      port[`on${type}`]?.({
        type,
        target: port,
        data: type === 'message' ? data : copyError(data as Error),
        ports: [...ports],
      });
    return { port, hear };
  };
}

export function moveMessagePortToContext(given: MessagePort, context: object): object {
  if (isClosed(given)) throw codedError(Error, 'ERR_CLOSED_MESSAGE_PORT', 'Cannot send data on closed MessagePort');
  const global = globalOf(context, 'context');
  const makeStandIn = new Script(`(${defineStandIn})()`).runInContext(context) as ReturnType<typeof defineStandIn>;
  const standIns = new WeakMap<object, object>();
  const present = (inner: MessagePort): object => {
    const { port, hear } = makeStandIn((method, values) => {
      if (method !== 'start') return Reflect.apply(inner[method], inner, values);
      inner.onmessage = inner.onmessageerror = listener;
    });
    const listener = ({ type, data, ports }: MessageEvent) =>
      hear(
        type,
        data,
        ports.map((each) => standIns.get(each)!),
      );
    settleIn(inner, { global, present });
    standIns.set(inner, port);
    return port;
  };
  return present(structuredClone(given, { transfer: [given] }));
}
