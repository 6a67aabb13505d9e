// A request with which a server's connection leaves HTTP.

import { FastBuffer } from '../buffer/memory.ts';
import type { IncomingMessage } from './incoming.ts';
import type { ServerConnection } from './server-connection.ts';
import defer * as streams from './upgrade-stream.ts';

export class Upgrade {
  private readonly request: IncomingMessage;
  /** What the listener was given, if the request's body was still arriving. */
  private stream: InstanceType<typeof streams.UpgradeStream> | undefined = undefined;

  constructor(request: IncomingMessage) {
    this.request = request;
  }

  /** After each read, until the request is complete. */
  proceed(connection: ServerConnection): void {
    const { request } = this;
    const { server } = connection;
    const socket = connection.reveal();
    const event = request.method === 'CONNECT' ? 'connect' : 'upgrade';
    const rest = connection.parser.rest ?? new FastBuffer();
    if (request.complete) connection.release();
    else connection.giveBackReads();
    if (this.stream !== undefined) {
      if (request.complete) this.stream.open(rest);
    } else if (server.listenerCount(event) === 0) {
      socket.destroy();
    } else if (request.complete) {
      socket.readableFlowing = null;
      server.emit(event, request, socket, rest);
    } else {
      server.emit(event, request, (this.stream = new streams.UpgradeStream(socket)), rest);
    }
  }
}
