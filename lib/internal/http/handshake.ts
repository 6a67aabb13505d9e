// Requests after which a connection carries something else: CONNECT, and upgrades.

import type { Buffer } from '../buffer/buffer.ts';
import type { Socket } from '../net/socket.ts';
import { ignore } from '../values.ts';
import { majorVersionOf, minorVersionOf, statusCodeOf, UPGRADE } from './head.ts';
import { createParser, INSECURE, Parser, RESPONSE, STRICT } from './parser.ts';
import type { Proxy } from './proxy.ts';

export interface Head {
  text: string;
  version: string;
  status: number;
  reasonLength: number;
}

/** Reads the answer's head, and leaves the rest in the socket. `closed` makes the error for a close that has none. */
export function readHead(socket: Socket, closed: () => Error, leniency = STRICT): Promise<Head> {
  const { promise, resolve, reject } = Promise.withResolvers<Head>();
  let head: Head | undefined;
  const onHead = (text: string, info: number, reasonLength: number) => {
    const status = statusCodeOf(info);
    if (status < 200 && status !== 101 && !(info & UPGRADE)) return;
    head = { text, version: `${majorVersionOf(info)}.${minorVersionOf(info)}`, status, reasonLength };
    parser.stop();
  };
  const parser = new Parser(createParser(RESPONSE, undefined, leniency), { onHead, onBody: ignore, onEnd: ignore });
  const onData = (chunk: Buffer) => {
    const error = parser.feed(chunk);
    if (error) return reject(error);
    if (!head) return;
    socket.off('data', onData).pause();
    if (parser.rest?.length) socket.unshift(parser.rest);
    resolve(head);
  };
  const onClose = () => reject(socket.errored ?? closed());
  socket.on('data', onData).on('close', onClose);
  return promise.finally(() => {
    parser.close();
    socket.off('close', onClose);
  });
}

/** Asks the proxy at the far end of `socket` to connect it to `authority`, which is `host:port`. */
export function requestTunnel(socket: Socket, proxy: Proxy, authority: string, closed: () => Error): Promise<Head> {
  const credentials = proxy.authorization ? `proxy-authorization: ${proxy.authorization}\r\n` : '';
  const fields = `${credentials}proxy-connection: keep-alive\r\nHost: ${authority}\r\n`;
  socket.write(`CONNECT ${authority} HTTP/1.1\r\n${fields}\r\n`, 'latin1');
  // No body is read, so framing fields that contradict each other do no harm (RFC 9110, 9.3.6).
  return readHead(socket, closed, INSECURE);
}
