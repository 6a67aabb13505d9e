// A resolver's servers and limits, and its questions in flight.

import * as native from 'binding:dns';
import * as net from 'binding:net';
import { defineError } from '../errors/coded.ts';
import { wrongValue } from '../errors/common.ts';
import { errnoOf } from '../errors/system.ts';
import { nextTick } from '../loop/ticks.ts';
import { invalidIp } from '../net/errors.ts';
import { isIP, validatePort } from '../net/ip.ts';
import { startMeasuring } from '../performance/observed.ts';
import { validateArray, validateInt32, validateString, validateUint32 } from '../validators.ts';
import { dnsError } from './errors.ts';
import { KINDS, shapeAnswers } from './records.ts';

export interface ResolverOptions {
  timeout?: number;
  tries?: number;
  maxTimeout?: number;
}

export type Settle = (error: Error | null, answers?: unknown) => void;
type Server = { address: string; port: number };

const DNS_PORT = 53;
const DEFAULT_TIMEOUT_MS = 2000;
const DEFAULT_LONGEST_TIMEOUT_MS = 5000;
const DEFAULT_TRIES = 4;

const busy = defineError(Error, 'ERR_DNS_SET_SERVERS_FAILED', (servers: unknown[]) => {
  return `c-ares failed to set servers: "There are pending queries." [${servers}]`;
});

/** `1.2.3.4`, `1.2.3.4:53`, `::1` or `[::1]:53`. */
function parseServer(text: unknown, index: number): Server {
  validateString(text, `servers[${index}]`);
  const [, address = text, port] =
    (!isIP(text) && (/^\[(.*)\](?::(\d+))?$/.exec(text) ?? /^(.*):(\d+)$/.exec(text))) || [];
  if (!isIP(address)) throw invalidIp(text);
  const zone = address.includes('%') ? address.slice(address.indexOf('%')) : '';
  return { address: net.canonicalIp(address) + zone, port: validatePort(port ?? 0) || DNS_PORT };
}

function showServer({ address, port }: Server): string {
  if (port === DNS_PORT) return address;
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}

export class Channel {
  readonly #timeout: number;
  readonly #longestTimeout: number;
  readonly #tries: number;
  readonly #inFlight = new Set<number>();
  #servers: Server[] | undefined;
  #localAddresses: string[] = [];

  constructor(options?: ResolverOptions | null) {
    const { timeout = -1, tries = DEFAULT_TRIES, maxTimeout = 0 } = options ?? {};
    validateInt32(timeout, 'options.timeout', -1);
    validateInt32(tries, 'options.tries', 1);
    validateUint32(maxTimeout, 'options.maxTimeout');
    this.#timeout = timeout < 0 ? DEFAULT_TIMEOUT_MS : timeout;
    this.#longestTimeout = maxTimeout || Math.max(DEFAULT_LONGEST_TIMEOUT_MS, timeout);
    this.#tries = tries;
  }

  get #known(): Server[] {
    if (this.#servers !== undefined) return this.#servers;
    const configured = native.systemServers();
    return (this.#servers = (configured.length > 0 ? configured : ['127.0.0.1']).map(parseServer));
  }

  getServers(): string[] {
    return this.#known.map(showServer);
  }

  setServers(servers: unknown): void {
    validateArray(servers, 'servers');
    const parsed = servers.map(parseServer).filter(Boolean);
    if (this.#inFlight.size > 0) throw busy(servers);
    this.#servers = [...new Map(parsed.map((server) => [showServer(server), server])).values()];
  }

  setLocalAddress(first: unknown, second?: unknown): void {
    validateString(first, 'ipv4');
    if (second !== undefined) validateString(second, 'ipv6');
    if (!isIP(first)) throw wrongValue('Invalid first argument.');
    if (second !== undefined && !isIP(second)) throw wrongValue('Invalid second argument.');
    if (isIP(first) === isIP(second)) throw wrongValue(`Cannot specify two IPv${isIP(first)} addresses.`);
    this.#localAddresses = second === undefined ? [first] : [first, second];
  }

  cancel(): void {
    for (const id of this.#inFlight) native.cancelQuery(id);
    this.#inFlight.clear();
  }

  #ask(name: string, type: string, wantsTtl: boolean, done: (code: string | null, answers: unknown[]) => void): void {
    const [addresses, ports] = [this.#known.map(({ address }) => address), this.#known.map(({ port }) => port)];
    const limits = [this.#timeout, this.#longestTimeout, this.#tries] as const;
    const id = native.query(
      name,
      KINDS[type]!.number,
      addresses,
      ports,
      this.#localAddresses,
      ...limits,
      (code, records) => {
        this.#inFlight.delete(id);
        const answers = code === null ? shapeAnswers(type, records, wantsTtl) : [];
        done(code ?? (answers.length === 0 ? 'ENODATA' : null), answers);
      },
    );
    this.#inFlight.add(id);
  }

  resolve(name: string, type: string, wantsTtl: boolean, settle: Settle): void {
    const { suffix } = KINDS[type]!;
    const syscall = `query${suffix === '4' ? 'A' : suffix === '6' ? 'Aaaa' : suffix}`;
    const finishMeasuring = startMeasuring('dns', syscall);
    this.#ask(name, type, wantsTtl, (code, answers) => {
      if (code !== null) return settle(dnsError(code, syscall, name));
      const result = type === 'SOA' ? answers[0] : answers;
      settle(null, result);
      finishMeasuring?.({ host: name, ttl: wantsTtl, result });
    });
  }

  reverse(address: string, settle: Settle): void {
    const name = native.reverseName(address);
    if (name === undefined) throw dnsError(errnoOf.EINVAL!, 'getHostByAddr', address);
    const listed = native.hostsFileNames(address);
    if (listed.length > 0) return nextTick(settle, null, listed);
    this.#ask(name, 'PTR', false, (code, names) => {
      if (code === null) settle(null, names);
      else settle(dnsError(code === 'ENODATA' ? 'ENOTFOUND' : code, 'getHostByAddr', address));
    });
  }
}
