import defer * as inspection from '../internal/inspect/inspect.ts';
import { isIterable } from '../internal/values.ts';
import { Event, type EventInit } from './events/event.ts';
import defer * as messaging from './messaging.ts';
import { defineInterface, toUSVString } from './webidl.ts';

export interface MessageEventInit extends EventInit {
  data?: unknown;
  origin?: string;
  lastEventId?: string;
  source?: object | null;
  ports?: Iterable<object>;
}

function show(value: unknown): string {
  return typeof value === 'string' ? `"${value}"` : inspection.inspect(value);
}

function checkPort(value: unknown, member: string): object {
  if (value instanceof messaging.MessagePort) return value;
  const subject = `eventInitDict.${member} ("${show(value)}")`;
  throw new TypeError(`MessageEvent constructor: Expected ${subject} to be an instance of MessagePort.`);
}

function toContents({ data = null, lastEventId = '', origin = '', ports, source = null }: MessageEventInit) {
  if (ports !== undefined && !isIterable(ports)) {
    throw new TypeError(`MessageEvent constructor: eventInitDict.ports (${show(ports)}) is not iterable.`);
  }
  return {
    data,
    origin: toUSVString(origin),
    lastEventId: `${lastEventId}`,
    source: source === null ? null : checkPort(source, 'source'),
    ports: ports === undefined ? [] : Array.from(ports, (port, index) => checkPort(port, `ports[${index}]`)),
  };
}

export class MessageEvent extends Event {
  #contents: ReturnType<typeof toContents>;

  constructor(type: string, init: MessageEventInit | null = null) {
    if (arguments.length === 0) throw new TypeError('MessageEvent constructor: 1 argument required, but 0 found.');
    super(type, init);
    this.#contents = toContents(init ?? {});
  }

  get data(): unknown {
    return this.#contents.data;
  }

  get origin(): string {
    return this.#contents.origin;
  }

  get lastEventId(): string {
    return this.#contents.lastEventId;
  }

  get source(): object | null {
    return this.#contents.source;
  }

  get ports(): readonly object[] {
    return Object.freeze(this.#contents.ports);
  }

  initMessageEvent(type: string, bubbles = false, cancelable = false, ...rest: unknown[]): void {
    if (this.currentTarget !== null) return;
    const [data, origin, lastEventId, source, ports] = rest;
    this.#contents = toContents({ data, origin, lastEventId, source, ports } as MessageEventInit);
    this.initEvent(type, bubbles, cancelable);
  }
}

defineInterface(MessageEvent);
