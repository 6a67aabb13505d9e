// Domains, which route errors to a handler. They ride on the async context, as AsyncLocalStorage does.

import { defineError } from '../errors/coded.ts';
import { EventEmitter } from '../events/emitter.ts';
import { getContext, setContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import { addUncaughtExceptionCaptureCallback } from '../loop/uncaught.ts';
import { process } from '../process/process.ts';
import { enterStore, findFrame, without } from './frames.ts';

type Member = { domain?: Domain | null };

const unhandled = defineError(Error, 'ERR_UNHANDLED_ERROR', 'Unhandled error.');

interface Nesting {
  /** The innermost is last. */
  domains: readonly Domain[];
  /** Whether the code that entered them is still running. A later callback is in the innermost alone. */
  isFresh: boolean;
}

export function entered(): readonly Domain[] {
  const nesting = findFrame(Domain)?.store as Nesting | undefined;
  return nesting?.domains.slice(nesting.isFresh ? 0 : -1) ?? [];
}

function setEntered(domains: readonly Domain[]): void {
  const nesting = { domains, isFresh: true };
  if (domains.length > 1) nextTick(() => (nesting.isFresh = false));
  enterStore(Domain, nesting);
}

export const active = () => entered().at(-1) ?? null;

function setDomain(target: object, value: Domain | null): void {
  Reflect.defineProperty(target, 'domain', { value, enumerable: false, writable: true, configurable: true });
}

function annotate(error: unknown, domain: Domain, details: object): void {
  if (Object(error) !== error) return;
  for (const [name, value] of Object.entries(details)) Reflect.set(error as object, name, value);
  setDomain(error as object, domain);
}

export class Domain extends EventEmitter {
  members: Member[] = [];

  enter(): void {
    setEntered([...entered(), this]);
  }

  /** Also exits the domains that were entered after this one. */
  exit(): void {
    const place = entered().lastIndexOf(this);
    if (place >= 0) setEntered(entered().slice(0, place));
  }

  add(member: Member & { _onTimeout?: Function | null }): void {
    if (member.domain === this) return;
    member.domain?.remove(member);
    for (let outer: Member['domain'] = this; outer; outer = (outer as Member).domain) if (outer === member) return;
    setDomain(member, this);
    this.members.push(member);
    if (member._onTimeout) member._onTimeout = this.bind(member._onTimeout);
  }

  remove(member: Member): void {
    member.domain = null;
    this.members = this.members.filter((other) => other !== member);
  }

  run(callback: Function, ...values: unknown[]): unknown {
    return runIn(this, callback, this, values);
  }

  bind(callback: Function): Function {
    const domain = this;
    function bound(this: unknown, ...values: unknown[]) {
      return runIn(domain, callback, this, values);
    }
    setDomain(bound, this);
    return bound;
  }

  intercept(callback: Function): Function {
    const domain = this;
    return function (this: unknown, error: unknown, ...values: unknown[]) {
      if (!(error instanceof Error)) return runIn(domain, callback, this, values);
      annotate(error, domain, { domainBound: callback, domainThrown: false });
      return void domain.emit('error', error);
    };
  }
}

/** After a throw the domain stays entered, which is how the error finds it. */
function runIn(domain: Domain, callback: Function, receiver: unknown, values: unknown[]): unknown {
  domain.enter();
  const result = Reflect.apply(callback, receiver, values);
  domain.exit();
  return result;
}

/** A handler runs outside its own domain, so that its errors go to the next one. */
function leaveAll(domain: Domain): void {
  while (active() === domain) domain.exit();
}

function offerToDomains(error: unknown): boolean {
  const domain = active();
  if (domain === null) return false;
  annotate(error, domain, { domainThrown: true });
  leaveAll(domain);
  try {
    return domain.listenerCount('error') > 0 ? domain.emit('error', error) : offerToDomains(error);
  } catch (second) {
    if (offerToDomains(second)) return true;
    throw second;
  }
}

const { init } = EventEmitter;
const { emit } = EventEmitter.prototype;

EventEmitter.init = function (this: object, options) {
  setDomain(this, this instanceof Domain ? null : active());
  init.call(this, options);
};

EventEmitter.prototype.emit = function (this: EventEmitter & Member, name, ...values) {
  const { domain } = this;
  const isRejection = this === process && name === 'unhandledRejection';
  if (isRejection && active()?.listenerCount('error')) return active()!.emit('error', values[0]);
  if (!domain || this === process) return emit.call(this, name, ...values);
  if (name !== 'error' || this.listenerCount(name) > 0) return runIn(domain, emit, this, [name, ...values]) as boolean;
  const error = values[0] || unhandled();
  const before = entered();
  annotate(error, domain, { domainEmitter: this, domainThrown: false });
  leaveAll(domain);
  domain.emit('error', error);
  setEntered(before);
  return false;
};

Object.assign(EventEmitter, { usingDomains: true });
Object.defineProperty(process, 'domain', {
  enumerable: true,
  // As in Node, it is null until a domain has been entered.
  get: () => (findFrame(Domain) ? entered().at(-1) : null),
  set(domain: unknown) {
    setEntered(domain instanceof Domain ? [domain] : []);
  },
});
addUncaughtExceptionCaptureCallback((error) => {
  const isHandled = offerToDomains(error);
  setContext(without(Domain, getContext()));
  return isHandled;
});
