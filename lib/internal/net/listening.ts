// From `server.listen()` to `listening`.

import defer * as dns from '../../node/dns.ts';
import defer * as cluster from '../cluster/listen.ts';
import { isClusterWorker } from '../cluster/role.ts';
import { invalidArgValue } from '../errors/common.ts';
import { errnoError } from '../errors/system.ts';
import { addAbortListener, type SignalLike } from '../events/abort.ts';
import { getContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import { validateAbortSignal } from '../validators.ts';
import { isPath, normalizeArguments } from './arguments.ts';
import { bindFlags, type BindOptions, BoundSocket, claimHandle, createBoundHandle, UNIX } from './bound-socket.ts';
import { addressError, alreadyListening, listenError } from './errors.ts';
import { type Pipe, StreamHandle } from './handle.ts';
import { isIP, validatePort } from './ip.ts';
import { listens } from './observers.ts';
import type { Server } from './server.ts';

export interface ListenOptions extends BindOptions {
  fd?: number;
  backlog?: number;
  exclusive?: boolean;
  readableAll?: boolean;
  writableAll?: boolean;
  signal?: SignalLike;
  handle?: object;
  _handle?: object;
}

/** Where to listen. `addressType` is 4, 6 or `UNIX`. */
export interface ListenTarget {
  address: string | null;
  port: number | null;
  addressType: number | null;
  fd: number | undefined;
  backlog: number;
  flags: number;
}

const DEFAULT_BACKLOG = 511;

/** The method by which a server takes connections from its new handle. */
export const kServe = Symbol('serve');

export function listen(server: Server, values: unknown[]): void {
  const [given, callback] = normalizeArguments<ListenOptions>(values);
  if (server._handle) throw alreadyListening();
  if (listens.asyncStart.hasSubscribers) listens.asyncStart.publish({ server, options: given });
  if (callback !== null) server.once('listening', callback);
  const options: ListenOptions = given._handle ?? given.handle ?? given;
  const positionalBacklog = [values[1], values[2]].map((value) => Number(typeof value === 'function' ? NaN : value));
  const backlog = options.backlog || positionalBacklog.find((number) => number > 0) || 0;
  const target: ListenTarget = { address: null, port: null, addressType: null, fd: undefined, backlog, flags: 0 };
  server._listeningId++;

  if (options instanceof StreamHandle || options instanceof BoundSocket) {
    if (options instanceof BoundSocket && options.isPipe) server._pipeName = options.address() as string;
    server._handle = options instanceof BoundSocket ? claimHandle(options) : options;
    return startListening(server, { ...target, port: UNIX, addressType: UNIX });
  }
  closeOnAbort(server, options.signal);
  const isExclusive = Boolean(options.exclusive) || options.reusePort === true;
  if (typeof options.fd === 'number' && options.fd >= 0) return acquire(server, { ...target, fd: options.fd }, false);

  const wantsAnyPort =
    values.length === 0 || typeof values[0] === 'function' || ('port' in options && options.port == null);
  if (wantsAnyPort || typeof options.port === 'number' || typeof options.port === 'string') {
    target.port = wantsAnyPort ? 0 : validatePort(options.port, 'options.port');
    target.flags = bindFlags(options);
    target.addressType = 4;
    return options.host ? resolveHost(server, options.host, target, isExclusive) : acquire(server, target, isExclusive);
  }
  if (options.path && isPath(options.path)) return listenOnPath(server, options, target);
  const hasTarget = 'port' in options || 'path' in options;
  throw invalidArgValue('options', options, hasTarget ? undefined : 'must have the property "port" or "path"');
}

function closeOnAbort(server: Server, signal: SignalLike | undefined): void {
  validateAbortSignal(signal, 'options.signal');
  if (signal === undefined) return;
  if (signal.aborted) return nextTick(() => server.close());
  server.once('close', addAbortListener(signal, () => server.close())[Symbol.dispose]);
}

function resolveHost(server: Server, host: string, target: ListenTarget, isExclusive: boolean): void {
  const attempt = server._listeningId;
  const proceed = (error: Error | null, found: { address: string; family: number }[]) => {
    if (attempt !== server._listeningId) return;
    if (error) return void server.emit('error', error);
    // A link-local address cannot be bound without naming its interface.
    const { address, family } =
      found.find((each) => each.family === 4 || !/^fe[89ab][\da-f]:/i.test(each.address)) ?? found[0]!;
    acquire(server, { ...target, address, addressType: family }, isExclusive);
  };
  const family = typeof host === 'string' ? isIP(host) : 0;
  if (family !== 0) nextTick(proceed, null, [{ address: host, family }]);
  else dns.default.lookup(host, { all: true }, proceed);
}

function listenOnPath(server: Server, options: ListenOptions, target: ListenTarget): void {
  const path = options.path!;
  const access = (options.readableAll === true ? 0o444 : 0) | (options.writableAll === true ? 0o222 : 0);
  if (access !== 0 && path.startsWith('\0')) {
    const reason = 'can not set readableAll or writableAllt to true when path is abstract unix socket';
    throw invalidArgValue('options', options, reason);
  }
  server._pipeName = path;
  const request = { ...target, address: path, port: UNIX, addressType: UNIX };
  const { readableAll, writableAll } = options;
  acquire(server, access === 0 ? request : Object.assign(request, { readableAll, writableAll }), !!options.exclusive);
  const status = access === 0 ? 0 : (server._handle as Pipe | null)?.widenAccess(access);
  if (!status) return;
  dropHandle(server);
  throw errnoError(status, 'uv_pipe_chmod');
}

/** A worker of a cluster gets its handle from the primary. */
function acquire(server: Server, target: ListenTarget, isExclusive: boolean): void {
  if (isExclusive || !isClusterWorker()) return startListening(server, target);
  const attempt = server._listeningId;
  cluster.requestListener(server, target, (status: number, handle?: StreamHandle | null) => {
    if (attempt !== server._listeningId) return handle?.close();
    if (status)
      return void server.emit('error', addressError(status, 'bind', target.address, target.port ?? undefined));
    server._handle = handle!;
    startListening(server, target);
  });
}

function dropHandle(server: Server): void {
  server._handle?.close();
  server._handle = null;
}

export function startListening(server: Server, { address, port, addressType, fd, backlog, flags }: ListenTarget): void {
  const handle = server._handle ?? createBoundHandle(address, port, addressType, fd, flags);
  if (typeof handle !== 'number') server._handle = handle;
  const status = typeof handle === 'number' ? handle : handle.listen(backlog || DEFAULT_BACKLOG);
  if (typeof handle === 'number' || status) {
    dropHandle(server);
    const everywhere = addressType === 4 ? '::' : null;
    const error = listenError(status, address ?? everywhere, port ?? undefined);
    if (listens.error.hasSubscribers) listens.error.publish({ server, error });
    return nextTick(() => server.emit('error', error));
  }
  handle.context = getContext();
  server[kServe](handle);
  if (listens.asyncEnd.hasSubscribers) listens.asyncEnd.publish({ server });
  server._connectionKey = `${address === null && addressType === 4 ? '6:::' : `${addressType}:${address}`}:${port}`;
  if (server._unref) server.unref();
  nextTick(() => server._handle && server.emit('listening'));
}
