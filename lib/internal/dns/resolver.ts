// dns.Resolver, with callbacks and with promises, and the default one behind the modules' own functions.

import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { validateFunction, validateString } from '../validators.ts';
import defer * as channels from './channel.ts';
import { KINDS } from './records.ts';

type Method = (...values: never[]) => unknown;
/** Checks a method's arguments, and gives the function that starts its query. */
type Plan = (name: unknown, option: unknown) => (channel: channels.Channel, settle: channels.Settle) => void;

let channelOf: (resolver: BaseResolver) => channels.Channel;

class BaseResolver {
  readonly #channel: channels.Channel;

  constructor(options?: channels.ResolverOptions) {
    this.#channel = new channels.Channel(options);
  }

  static {
    channelOf = (resolver) => resolver.#channel;
  }

  cancel(): void {
    this.#channel.cancel();
  }

  getServers(): string[] {
    return this.#channel.getServers();
  }

  setServers(servers: unknown): void {
    this.#channel.setServers(servers);
  }

  setLocalAddress(ipv4: unknown, ipv6?: unknown): void {
    this.#channel.setLocalAddress(ipv4, ipv6);
  }
}

function planFor(type: string): Plan {
  return (name, options) => {
    validateString(name, 'name');
    const wantsTtl = Boolean((options as { ttl?: boolean } | undefined)?.ttl);
    return (channel, settle) => channel.resolve(name, type, wantsTtl, settle);
  };
}

const PLANS: Record<string, Plan> = {
  resolve(name, type = 'A') {
    if (typeof type !== 'string') throw invalidArgType('rrtype', 'string', type);
    if (!Object.hasOwn(KINDS, type)) throw invalidArgValue('rrtype', type);
    return planFor(type)(name, undefined);
  },
  ...Object.fromEntries(Object.entries(KINDS).map(([type, { suffix }]) => [`resolve${suffix}`, planFor(type)])),
  reverse(address) {
    validateString(address, 'name');
    return (channel, settle) => channel.reverse(address, settle);
  },
};

function withCallback(plan: Plan, channel: channels.Channel, [name, second, third]: unknown[]): object {
  const hasOption = third !== undefined || (plan === PLANS.resolve && typeof second !== 'function');
  const start = plan(name, hasOption ? (second ?? null) : undefined);
  const callback = hasOption ? third : second;
  validateFunction(callback, 'callback');
  start(channel, (error, answers) => (error ? callback(error) : callback(null, answers)));
  return {};
}

function withPromise(plan: Plan, channel: channels.Channel, [name, option]: unknown[]): Promise<unknown> {
  const start = plan(name, option);
  return new Promise((resolve, reject) =>
    start(channel, (error, answers) => (error ? reject(error) : resolve(answers))),
  );
}

function queryMethods(
  style: typeof withCallback,
  channel: (receiver: never) => channels.Channel,
): Record<string, Method> {
  const methods = Object.entries(PLANS).map(([name, plan]) => ({
    [name](this: never, ...values: unknown[]) {
      return style(plan, channel(this), values);
    },
  }));
  return Object.assign({}, ...methods);
}

let defaultChannel: channels.Channel | undefined;
const getDefaultChannel = () => (defaultChannel ??= new channels.Channel());

/** Queries in flight finish with the servers that they began with. */
function setServers(servers: unknown): void {
  const channel = new channels.Channel();
  channel.setServers(servers);
  defaultChannel = channel;
}

function getServers(): string[] {
  return getDefaultChannel().getServers();
}

function moduleIn(style: typeof withCallback) {
  class Resolver extends BaseResolver {}
  Object.assign(Resolver.prototype, queryMethods(style, channelOf));
  return { Resolver, setServers, getServers, ...queryMethods(style, getDefaultChannel) };
}

export const resolversWithCallbacks = moduleIn(withCallback);
export const resolversWithPromises = moduleIn(withPromise);
