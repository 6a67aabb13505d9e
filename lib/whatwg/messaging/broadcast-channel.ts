import * as native from 'binding:worker';
import { invalidThis, missingArgs } from '../../internal/errors/common.ts';
import { kInspect } from '../../internal/symbols.ts';
import { type MessagePort, isClosed, wrapPort } from '../../internal/worker/ports.ts';
import defer * as exceptions from '../dom-exception.ts';
import { EventTarget, defineEventHandler, dispatchTrusted } from '../events/target.ts';
import { MessageEvent } from '../message-event.ts';
import { type InspectionOptions, defineInterface, inspectAs } from '../webidl.ts';

const channels = new WeakMap<object, { name: string; port: MessagePort }>();

export function portOf(channel: unknown): MessagePort | undefined {
  return channels.get(channel as object)?.port;
}

function partsOf(channel: BroadcastChannel) {
  const parts = channels.get(channel);
  if (parts === undefined) throw invalidThis('BroadcastChannel');
  return parts;
}

export class BroadcastChannel extends EventTarget {
  constructor(given: unknown) {
    if (arguments.length === 0) throw missingArgs('name');
    super();
    const name = `${given}`;
    const port = wrapPort(native.joinGroup(`broadcast ${name}`));
    channels.set(this, { name, port });
    for (const type of ['message', 'messageerror']) {
      port.on(type, (data: unknown) => isClosed(port) || dispatchTrusted(this, new MessageEvent(type, { data })));
    }
  }

  get name(): string {
    return partsOf(this).name;
  }

  postMessage(message: unknown): void {
    const { port } = partsOf(this);
    if (arguments.length === 0) throw missingArgs('message');
    if (isClosed(port)) throw new exceptions.DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    port.postMessage(message);
  }

  close(): void {
    partsOf(this).port.close();
  }

  ref(): this {
    partsOf(this).port.ref();
    return this;
  }

  unref(): this {
    partsOf(this).port.unref();
    return this;
  }

  override [kInspect](depth: number, options: InspectionOptions): unknown {
    const { name, port } = partsOf(this);
    return depth < 0 ? 'BroadcastChannel' : inspectAs(this, { name, active: !isClosed(port) }, depth, options);
  }
}

defineEventHandler(BroadcastChannel.prototype, 'message');
defineEventHandler(BroadcastChannel.prototype, 'messageerror');
defineInterface(BroadcastChannel);
