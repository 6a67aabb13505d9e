// An HTTPS agent's connection through a proxy, with the errors that Node gives its failures.

import net from '../../node/net.ts';
import tls from '../../node/tls.ts';
import { invalidArgValue } from '../errors/common.ts';
import { type Head, requestTunnel } from '../http/handshake.ts';
import type { Proxy } from '../http/proxy.ts';
import { nextTick } from '../loop/ticks.ts';
import { validatePort } from '../net/ip.ts';
import type { Socket } from '../net/socket.ts';
import { ignore } from '../values.ts';
import { tunnelFailed } from './errors.ts';

interface Destination {
  host?: string | null;
  port?: number | string | null;
  timeout?: number;
}

const ended = () => tunnelFailed('Connection to establish proxy tunnel ended unexpectedly');

export function openTunnel(proxy: Proxy, to: Destination, done: (error: Error | null, socket?: Socket) => void): void {
  const host = to.host || 'localhost';
  if (/[^!-~]/.test(host)) throw invalidArgValue('options.host', host, 'must not contain spaces or control characters');
  const authority = `${net.isIPv6(host) ? `[${host}]` : host}:${validatePort(to.port)}`;
  const place = { host: proxy.host, port: proxy.port, timeout: to.timeout };
  const socket: Socket = proxy.isSecure ? tls.connect(place) : net.connect(place);

  const onTimeout = () => {
    const error = tunnelFailed(`Connection to establish proxy tunnel timed out after ${to.timeout}ms`);
    socket.destroy(Object.assign(error, { proxyTunnelTimeout: to.timeout }));
  };
  const refused = (why: string) => tunnelFailed(`Failed to establish tunnel to ${authority} via ${proxy.href}: ${why}`);
  // In a tick, so that what `done` throws is no rejection.
  const fail = (error: Error) => {
    socket.destroy();
    nextTick(done, error);
  };
  const onAnswer = ({ text, version, status, reasonLength }: Head) => {
    if (status < 200 || status >= 300) {
      const statusLine = `HTTP/${version} ${status} ${text.slice(0, reasonLength)}`.trimEnd();
      return fail(Object.assign(refused(statusLine), { statusCode: status }));
    }
    nextTick(done, null, socket.off('error', ignore).off('timeout', onTimeout).setTimeout(0));
  };
  socket.on('error', ignore).on('timeout', onTimeout);
  requestTunnel(socket, proxy, authority, ended).then(onAnswer, (error: Error) => {
    fail(socket.destroyed ? error : refused(error.message));
  });
}
