// https.Server.

import { callable } from '../callable.ts';
import { configureHttpServer, httpServerMethods } from '../http/server.ts';
import { validateObject } from '../validators.ts';
import { Server as TlsServer, type ServerOptions } from './server.ts';
import type { TLSSocket } from './socket.ts';

type RequestListener = (...values: never[]) => unknown;

function onFailedHandshake(this: Server, error: Error, socket: TLSSocket): void {
  if (!this.emit('clientError', error, socket)) socket.destroy(error);
}

class ServerMembers extends TlsServer {}

export type Server = ServerMembers;
export const Server = callable(
  ServerMembers,
  function Server(this: Server, given?: ServerOptions | RequestListener | null, listener?: RequestListener) {
    if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
    if (typeof given === 'function') [given, listener] = [undefined, given];
    const options = given ?? {};
    validateObject(options, 'options');
    const ALPNProtocols = options.ALPNProtocols ?? (options.ALPNCallback ? undefined : ['http/1.1']);
    TlsServer.call(this, { noDelay: true, ...options, ALPNProtocols });
    if (listener) this.on('request', listener);
    configureHttpServer(this, options, 'secureConnection');
    this.on('tlsClientError', onFailedHandshake);
  },
);
Object.assign(Server.prototype, httpServerMethods);
