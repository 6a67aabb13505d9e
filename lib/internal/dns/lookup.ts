// dns.lookup and dns.lookupService, which ask the system.

import * as native from 'binding:dns';
import { invalidArgType, invalidArgValue, missingArgs } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { isIP, validatePort } from '../net/ip.ts';
import { getOption } from '../options.ts';
import { startMeasuring } from '../performance/observed.ts';
import { kPromisifyNames } from '../util/promisify.ts';
import { validateBoolean, validateFunction, validateNumber, validateOneOf, validateString } from '../validators.ts';
import { ADDRCONFIG, ALL, V4MAPPED } from './constants.ts';
import { dnsError } from './errors.ts';

export interface Host {
  address: string;
  family: number;
}

export interface LookupOptions {
  family?: number | string | null;
  hints?: number | null;
  all?: boolean | null;
  verbatim?: boolean | null;
  order?: string | null;
}

type Query = { family: number; hints: number; all: boolean; order: string };
type Settle<Value> = (error: Error | null, value?: Value) => void;

const ORDERS = ['verbatim', 'ipv4first', 'ipv6first'];
const FAMILIES = [0, 4, 6];

let defaultOrder: string | undefined;

export function getDefaultResultOrder(): string {
  return defaultOrder ?? ((getOption('--dns-result-order') as string) || 'verbatim');
}

export function setDefaultResultOrder(order: string): void {
  validateOneOf(order, 'dnsOrder', ORDERS);
  defaultOrder = order;
}

function readOptions(options: unknown): Query {
  const query = { family: 0, hints: 0, all: false, order: getDefaultResultOrder() };
  if (typeof options === 'number') {
    validateOneOf(options, 'family', FAMILIES);
    return { ...query, family: options };
  }
  if (options !== undefined && typeof options !== 'object')
    throw invalidArgType('options', ['integer', 'object'], options);
  const { hints, family, all, verbatim, order } = (options ?? {}) as LookupOptions;
  if (hints != null) {
    validateNumber(hints, 'options.hints');
    query.hints = hints >>> 0;
    if (query.hints & ~(ADDRCONFIG | ALL | V4MAPPED)) throw invalidArgValue('hints', query.hints);
  }
  if (family != null) {
    const version = family === 'IPv4' ? 4 : family === 'IPv6' ? 6 : family;
    validateOneOf(version, 'options.family', FAMILIES);
    query.family = version;
  }
  if (all != null) validateBoolean(all, 'options.all');
  if (verbatim != null) validateBoolean(verbatim, 'options.verbatim');
  if (order != null) validateOneOf(order, 'options.order', ORDERS);
  query.all = all === true;
  query.order = order ?? (verbatim == null ? query.order : verbatim ? 'verbatim' : 'ipv4first');
  return query;
}

function checkName(hostname: unknown): void {
  if (!hostname) return;
  validateString(hostname, 'hostname');
  if (hostname.includes('\0')) throw invalidArgValue('hostname', hostname, 'must be a string without null bytes');
}

const noName = (hostname: unknown) => invalidArgValue('hostname', hostname, 'must be a non-empty string');

function findHosts(hostname: string, { family, hints, order }: Query, settle: Settle<Host[]>): void {
  const version = isIP(hostname);
  if (version !== 0) return nextTick(settle, null, [{ address: hostname, family: version }]);
  const finishMeasuring = startMeasuring('dns', 'lookup');
  const [configuredOnly, v4Mapped, all] = [(hints & ADDRCONFIG) > 0, (hints & V4MAPPED) > 0, (hints & ALL) > 0];
  native.lookup(hostname, family, configuredOnly, v4Mapped, all, (_, [errno, addresses]) => {
    if (errno !== 0) return settle(dnsError(errno, 'getaddrinfo', hostname));
    const hosts = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
    if (order !== 'verbatim') hosts.sort((a, b) => (order === 'ipv4first' ? a.family - b.family : b.family - a.family));
    settle(null, hosts);
    finishMeasuring?.({ hostname, family, hints, verbatim: order === 'verbatim', order, addresses });
  });
}

export function lookup(hostname: string, options: unknown, callback?: unknown): object {
  checkName(hostname);
  if (typeof options === 'function') [options, callback] = [undefined, options];
  if (options !== undefined && typeof options !== 'object' && typeof options !== 'number') readOptions(options);
  validateFunction(callback, 'callback');
  const query = readOptions(options);
  if (!hostname) throw noName(hostname);
  findHosts(hostname, query, (error, hosts) => {
    if (error) callback(error);
    else if (query.all) callback(null, hosts);
    else callback(null, hosts![0]!.address, hosts![0]!.family);
  });
  return {};
}

export function promiseLookup(hostname: string, options?: unknown): Promise<Host | Host[]> {
  checkName(hostname);
  const query = readOptions(options);
  return new Promise((resolve, reject) => {
    if (!hostname) throw noName(hostname);
    findHosts(hostname, query, (error, hosts) => (error ? reject(error) : resolve(query.all ? hosts! : hosts![0]!)));
  });
}

function checkEndpoint(address: string, port: unknown): number {
  if (!isIP(address)) throw invalidArgValue('address', address);
  return validatePort(port);
}

function findNames(host: string, port: number, settle: Settle<{ hostname: string; service: string }>): void {
  const finishMeasuring = startMeasuring('dns', 'lookupService');
  native.lookupService(`${host}`, port, (_, [errno, [hostname, service]]) => {
    if (errno !== 0) return settle(dnsError(errno, 'getnameinfo', host));
    settle(null, { hostname: hostname!, service: service! });
    finishMeasuring?.({ host, port, hostname, service });
  });
}

export function lookupService(address: string, port: unknown, callback: unknown): object {
  if (arguments.length !== 3) throw missingArgs('address', 'port', 'callback');
  const number = checkEndpoint(address, port);
  validateFunction(callback, 'callback');
  findNames(address, number, (error, names) =>
    error ? callback(error) : callback(null, names!.hostname, names!.service),
  );
  return {};
}

export function promiseLookupService(address: string, port: unknown): Promise<unknown> {
  if (arguments.length !== 2) throw missingArgs('address', 'port');
  const number = checkEndpoint(address, port);
  return new Promise((resolve, reject) => {
    findNames(address, number, (error, names) => (error ? reject(error) : resolve(names)));
  });
}

Object.defineProperty(lookup, kPromisifyNames, { value: ['address', 'family'] });
Object.defineProperty(lookupService, kPromisifyNames, { value: ['hostname', 'service'] });
