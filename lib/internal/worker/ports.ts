// MessagePort and MessageChannel.

import * as native from 'binding:worker';
import { Event } from '../../whatwg/events/event.ts';
import { NodeEventTarget, kCreateEvent } from '../../whatwg/events/node-target.ts';
import { defineEventHandler, deliver, kListenersChanged } from '../../whatwg/events/target.ts';
import { MessageEvent } from '../../whatwg/message-event.ts';
import { type InspectionOptions, defineInterface, inspectAs } from '../../whatwg/webidl.ts';
import { tracing } from '../async/tracing.ts';
import { codedError, defineError } from '../errors/coded.ts';
import { invalidThis, needsNew } from '../errors/common.ts';
import { getContext, setContext } from '../loop/context.ts';
import { Immediate } from '../loop/immediates.ts';
import { runBetweenCallbacks } from '../loop/ticks.ts';
import { activeLists } from '../process/active.ts';
import { emitWarning } from '../process/warnings.ts';
import { defineCloning } from '../serialize.ts';
import { kInspect } from '../symbols.ts';
import {
  NO_TRANSFERS,
  type Realm,
  arrivals,
  connectCloning,
  readTransferList,
  refuse,
  sortTransfers,
} from './cloning.ts';

/** One turn delivers the messages that waited when it began, or this many if that is more. */
const MESSAGES_PER_TURN = 1000;
const NOTHING = Symbol('nothing');
const END = Symbol('end');
const kState = Symbol('state');

const noConstructor = defineError(TypeError, 'ERR_CONSTRUCT_CALL_INVALID', 'Illegal constructor');

class PortState {
  /** 0 once it is closed or transferred. */
  id = 0;
  /** Set while messages are delivered: those that have arrived still come after a listener closes the port. */
  readingId = 0;
  isStarted = false;
  isReferenced = false;
  listeners = 0;
  context = getContext();
  realm: Realm | undefined = undefined;
}

const open = new Map<number, MessagePort>();
let isConnected = false;

activeLists.handles.push(() => [...open.values()].filter((port) => port.hasRef()).map((port) => ['MessagePort', port]));

function stateOf(port: MessagePort): PortState {
  if (!isPort(port)) throw invalidThis('MessagePort');
  return port[kState];
}

class Port extends NodeEventTarget {
  declare onmessage: ((event: MessageEvent) => void) | null;
  declare onmessageerror: ((event: MessageEvent) => void) | null;
  [kState] = new PortState();

  postMessage(value?: unknown, transfer?: unknown): void {
    const state = stateOf(this);
    if (arguments.length === 0) {
      throw codedError(TypeError, 'ERR_MISSING_ARGS', 'Not enough arguments to MessagePort.postMessage');
    }
    const transfers = transfer === undefined ? NO_TRANSFERS : sortTransfers(readTransferList(transfer), this);
    if (!native.post(state.id, value, transfers[0], transfers[1])) {
      emitWarning('The target port was posted to itself, and the communication channel was lost');
    }
  }

  start(): void {
    const state = stateOf(this);
    state.isStarted = true;
    native.wakePort(state.id);
  }

  close(onClose?: () => void): void {
    const state = stateOf(this);
    if (typeof onClose === 'function') this.once('close', onClose);
    const id = giveUp(this);
    if (state.readingId === 0) native.closePort(id);
  }

  ref(): void {
    setReferenced(this, true);
  }

  unref(): void {
    setReferenced(this, false);
  }

  hasRef(): boolean {
    return stateOf(this).isReferenced;
  }

  override [kCreateEvent](type: string, data: unknown): Event {
    if (type !== 'message' && type !== 'messageerror') return super[kCreateEvent](type, data);
    return new MessageEvent(type, { data });
  }

  override [kListenersChanged](type: string, count: number): void {
    if (type !== 'message') return;
    const state = this[kState];
    const hadListeners = state.listeners > 0;
    state.listeners = count;
    if (hadListeners === count > 0) return;
    setReferenced(this, count > 0);
    if (count > 0) Port.prototype.start.call(this);
    else state.isStarted = false;
  }

  override [kInspect](depth: number, options: InspectionOptions): unknown {
    const { id, isReferenced } = stateOf(this);
    return inspectAs(this, id === 0 ? { active: false } : { active: true, refed: isReferenced }, depth, options);
  }
}

export type MessagePort = Port;

// As functions, these can refuse a call with Node's errors.
export const MessagePort = function MessagePort(): never {
  throw noConstructor();
} as unknown as typeof Port;

export const MessageChannel = function MessageChannel(this: { port1: Port; port2: Port }): void {
  if (new.target === undefined) throw needsNew();
  [this.port1, this.port2] = native.openPair().map(wrapPort);
} as unknown as new () => { port1: Port; port2: Port };

MessagePort.prototype = Object.defineProperty(Port.prototype, 'constructor', { value: MessagePort });
Object.setPrototypeOf(MessagePort, NodeEventTarget);
defineEventHandler(Port.prototype, 'message');
defineEventHandler(Port.prototype, 'messageerror');
defineInterface(MessagePort);
defineCloning(Port, {
  checkTransfer(port) {
    if (!isPort(port)) refuse('Found invalid object in transferList');
    if (port[kState].id === 0) refuse('MessagePort in transfer list is already detached');
  },
});

export function isPort(value: unknown): value is MessagePort {
  return (value as Port | undefined)?.[kState] !== undefined;
}

export function isClosed(port: MessagePort): boolean {
  return port[kState].id === 0;
}

export function settleIn(port: MessagePort, realm: Realm): void {
  port[kState].realm = realm;
}

export function wrapPort(id: number): MessagePort {
  if (!isConnected) native.connectPorts(onReady);
  isConnected = true;
  connectCloning();
  const port = new Port();
  port[kState].id = id;
  open.set(id, port);
  if (tracing.isOn) tracing.open('MESSAGEPORT', port);
  return port;
}

function setReferenced(port: MessagePort, isReferenced: boolean): void {
  const state = stateOf(port);
  if (state.id !== 0) native.setPortReferenced(state.id, (state.isReferenced = isReferenced));
}

/** Parts the object from its native port, whose id it returns. */
export function giveUp(port: MessagePort): number {
  const state = port[kState];
  const { id } = state;
  state.id = 0;
  if (open.delete(id)) new Immediate(announceClose, [port]);
  return id;
}

function announceClose(port: MessagePort): void {
  port[kState].isReferenced = false;
  setContext(port[kState].context);
  deliver(port, 'close', undefined, () => new Event('close'));
  if (tracing.isOn) tracing.close(port);
}

/** Returns a message or a marker, and closes the port at the end. */
function take(port: MessagePort, wantsMessage: boolean): unknown {
  arrivals.ports = undefined;
  const { id, readingId, realm } = port[kState];
  try {
    arrivals.realm = realm;
    const message = native.receive(id || readingId, wantsMessage, NOTHING, END, realm?.global);
    if (message !== END) return message;
  } finally {
    arrivals.realm = undefined;
  }
  native.closePort(giveUp(port));
  return NOTHING;
}

export function receiveNow(port: MessagePort): { message: unknown } | undefined {
  const message = take(port, true);
  return message === NOTHING ? undefined : { message };
}

/** Returns whether there was a message. */
export function deliverNext(port: MessagePort, wantsMessage = true): boolean {
  let type = 'message';
  let data: unknown;
  try {
    data = take(port, wantsMessage);
  } catch (error) {
    type = 'messageerror';
    data = error;
  }
  if (data === NOTHING) return false;
  const { ports } = arrivals;
  const makeEvent = () => new MessageEvent(type, { data, ports });
  if (tracing.isOn) tracing.run(port, deliver, undefined, [port, type, data, makeEvent]);
  else deliver(port, type, data, makeEvent);
  return true;
}

function onReady(id: number, waiting: number): void {
  const port = open.get(id);
  if (port === undefined) return;
  const state = port[kState];
  let isDrained = false;
  state.readingId = id;
  try {
    for (let left = Math.max(waiting, MESSAGES_PER_TURN); left > 0 && !isDrained; left--) {
      setContext(state.context);
      isDrained = !deliverNext(port, state.isStarted);
      if (!isDrained) runBetweenCallbacks();
    }
  } finally {
    state.readingId = 0;
    if (state.id === 0) native.closePort(id);
    else if (!isDrained) native.wakePort(id);
  }
}
