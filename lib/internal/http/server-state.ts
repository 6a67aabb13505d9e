// What makes a net.Server, or a tls.Server, serve HTTP: its public settings and its private state.

import { outOfRange } from '../errors/common.ts';
import type { EventEmitter } from '../events/emitter.ts';
import type { Timeout } from '../loop/timers.ts';
import { validateBoolean, validateFunction, validateInteger } from '../validators.ts';
import { IncomingMessage } from './incoming.ts';
import { type OutgoingOptions, Settings } from './outgoing-state.ts';
import { type LeniencyOptions, STRICT, checkLeniency, leniencyOf } from './parser.ts';
import { ServerResponse } from './response.ts';

export const kServing = Symbol('serving');
export const kIncomingMessage = Symbol('IncomingMessage');
export const kServerResponse = Symbol('ServerResponse');
export const kConnectionsCheckingInterval = Symbol('http.server.connectionsCheckingInterval');

interface Limits {
  requestTimeout: number;
  headersTimeout: number;
  keepAliveTimeout: number;
  keepAliveTimeoutBuffer: number;
  connectionsCheckingInterval: number;
}

interface Choices extends LeniencyOptions {
  maxHeaderSize?: number;
  requireHostHeader?: boolean;
  joinDuplicateHeaders?: boolean;
  rejectNonStandardBodyWrites?: boolean;
  shouldUpgradeCallback?(request: IncomingMessage): unknown;
}

export interface HttpServerOptions extends Partial<Limits>, Choices, OutgoingOptions {
  IncomingMessage?: typeof IncomingMessage;
  ServerResponse?: typeof ServerResponse;
  optimizeEmptyRequests?: boolean;
}

export interface HttpServer extends EventEmitter, Limits, Choices {
  timeout: number;
  maxHeadersCount: number | null;
  maxRequestsPerSocket: number | null;
  httpAllowHalfOpen: boolean;
  [kServing]: Serving;
  [kIncomingMessage]: typeof IncomingMessage;
  [kServerResponse]: typeof ServerResponse;
  [kConnectionsCheckingInterval]?: Timeout;
}

export class Serving {
  readonly responses: Settings;
  readonly optimizesEmptyRequests: boolean;
  /** How many connections have no socket yet. */
  bareCount = 0;
  /** A class whose constructor needs no socket. */
  plainRequest = IncomingMessage;

  constructor(options: HttpServerOptions) {
    this.responses = new Settings(options, leniencyOf(options) !== STRICT);
    this.optimizesEmptyRequests = options.optimizeEmptyRequests ?? false;
  }
}

function wantsUpgrades(this: HttpServer): boolean {
  return this.listenerCount('upgrade') > 0;
}

/** Checks `options` and stores them on `server`. */
export function storeHttpOptions(server: HttpServer, options: HttpServerOptions): void {
  const amount = (name: keyof Limits | 'maxHeaderSize') => {
    if (options[name] !== undefined) validateInteger(options[name], name, 0);
    return options[name];
  };
  const flag = (
    name: 'requireHostHeader' | 'joinDuplicateHeaders' | 'rejectNonStandardBodyWrites' | 'optimizeEmptyRequests',
  ) => {
    if (options[name] !== undefined) validateBoolean(options[name], `options.${name}`);
    return options[name];
  };
  server.maxHeaderSize = amount('maxHeaderSize');
  checkLeniency(options);
  server.insecureHTTPParser = options.insecureHTTPParser;
  server.httpValidation = options.httpValidation;
  const whole = (server.requestTimeout = amount('requestTimeout') ?? 300_000);
  const head = (server.headersTimeout = amount('headersTimeout') ?? Math.min(60_000, whole));
  if (whole > 0 && head > whole) throw outOfRange('headersTimeout', '<= requestTimeout', head);
  server.keepAliveTimeout = amount('keepAliveTimeout') ?? 5000;
  server.keepAliveTimeoutBuffer = amount('keepAliveTimeoutBuffer') ?? 1000;
  server.connectionsCheckingInterval = amount('connectionsCheckingInterval') ?? 30_000;
  server.requireHostHeader = flag('requireHostHeader') ?? true;
  server.joinDuplicateHeaders = flag('joinDuplicateHeaders');
  server.rejectNonStandardBodyWrites = flag('rejectNonStandardBodyWrites') ?? false;
  flag('optimizeEmptyRequests');
  const { shouldUpgradeCallback = wantsUpgrades } = options;
  validateFunction(shouldUpgradeCallback, 'options.shouldUpgradeCallback');
  server.shouldUpgradeCallback = shouldUpgradeCallback;
  server[kIncomingMessage] = options.IncomingMessage || IncomingMessage;
  server[kServerResponse] = options.ServerResponse || ServerResponse;
  server[kServing] = new Serving(options);
}
