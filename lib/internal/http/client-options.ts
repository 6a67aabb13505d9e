// The arguments of http.request, checked and gathered into one object.

import { URL } from '../../whatwg/url.ts';
import { invalidArgType } from '../errors/common.ts';
import type { SignalLike } from '../stream/types.ts';
import { isURL } from '../url/file.ts';
import { optionsOf, partsOf } from '../url/options.ts';
import { validateString } from '../validators.ts';
import type { Agent, OnSocket } from './agent.ts';
import { invalidToken, unescapedPath } from './errors.ts';
import { type FieldValue, isToken } from './fields.ts';
import type { OutgoingOptions } from './outgoing-state.ts';
import type { LeniencyOptions } from './parser.ts';
import type { HttpSocket } from './sink.ts';

export interface RequestOptions extends OutgoingOptions, LeniencyOptions {
  protocol?: string;
  host?: string | null;
  hostname?: string | null;
  port?: number | string | null;
  defaultPort?: number;
  socketPath?: string;
  localAddress?: string;
  family?: number;
  servername?: string;
  method?: string | null;
  path?: string | null;
  headers?: Record<string, FieldValue> | unknown[];
  auth?: string;
  setHost?: boolean;
  setDefaultHeaders?: boolean;
  agent?: Agent | false | null;
  _defaultAgent?: Agent;
  /** The name under which the agent keeps the socket. */
  _agentKey?: string;
  createConnection?(options: RequestOptions, done: OnSocket): HttpSocket | undefined;
  timeout?: number;
  signal?: SignalLike;
  maxHeaderSize?: number;
  joinDuplicateHeaders?: boolean;
}

const UNESCAPED = /[^!-\xff]/;

/** `(url, options?, callback?)` or `(options, callback?)`. The options are a copy. */
export function gatherArguments(first: unknown, second: unknown, third: unknown): [RequestOptions, unknown] {
  const hasUrl = typeof first === 'string' || isURL(first);
  const given = hasUrl ? second : first;
  const options: RequestOptions =
    typeof first === 'string' ? partsOf(new URL(first)) : hasUrl ? optionsOf(first as URL) : {};
  return typeof given === 'function' ? [options, given] : [Object.assign(options, given), hasUrl ? third : second];
}

export function checkPath(path: unknown): void {
  if (UNESCAPED.test(String(path))) throw unescapedPath();
}

export function hostOf(options: RequestOptions): string {
  for (const name of ['hostname', 'host'] as const) {
    const value = options[name];
    if (value != null && typeof value !== 'string') {
      throw invalidArgType(`options.${name}`, ['string', 'undefined', 'null'], value);
    }
    if (value) return value;
  }
  return 'localhost';
}

export function methodOf({ method }: RequestOptions): string {
  if (method != null) validateString(method, 'options.method');
  if (!method) return 'GET';
  if (!isToken(method)) throw invalidToken('Method', method);
  return method.toUpperCase();
}

/** The value of Host. An IPv6 address goes in brackets. */
export function authorityOf(host: string, port: number | string, defaultPort: number | undefined): string {
  const isBareIpv6 = host[0] !== '[' && host.includes(':', host.indexOf(':') + 1);
  return (isBareIpv6 ? `[${host}]` : host) + (+port === defaultPort ? '' : `:${port}`);
}
