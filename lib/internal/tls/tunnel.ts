// A connection to a host through an HTTP proxy's CONNECT.

import net from '../../node/net.ts';
import tls from '../../node/tls.ts';
import type { Buffer } from '../buffer/buffer.ts';
import { invalidArgValue } from '../errors/common.ts';
import type { Proxy } from '../http/proxy.ts';
import { validatePort } from '../net/ip.ts';
import type { Socket } from '../net/socket.ts';
import { tunnelFailed } from './errors.ts';

interface Destination {
  host?: string | null;
  port?: number | string | null;
  timeout?: number;
}

const LONGEST_ANSWER = 16 * 1024;

function requestFor(proxy: Proxy, authority: string): string {
  const credentials = proxy.authorization ? `proxy-authorization: ${proxy.authorization}\r\n` : '';
  return `CONNECT ${authority} HTTP/1.1\r\n${credentials}proxy-connection: keep-alive\r\nHost: ${authority}\r\n\r\n`;
}

export function openTunnel(proxy: Proxy, to: Destination, done: (error: Error | null, socket?: Socket) => void): void {
  const host = to.host || 'localhost';
  if (/[^!-~]/.test(host)) throw invalidArgValue('options.host', host, 'must not contain spaces or control characters');
  const authority = `${net.isIPv6(host) ? `[${host}]` : host}:${validatePort(to.port)}`;
  const place = { host: proxy.host, port: proxy.port, timeout: to.timeout };
  const socket: Socket = proxy.isSecure ? tls.connect(place) : net.connect(place);
  let answer = '';

  const settle = (error: Error | null) => {
    for (const [event, listener] of Object.entries(listeners)) socket.removeListener(event, listener);
    if (error) socket.destroy();
    done(error, error ? undefined : socket.setTimeout(0));
  };
  const refuse = (why: string, details?: object) => {
    settle(
      Object.assign(tunnelFailed(`Failed to establish tunnel to ${authority} via ${proxy.href}: ${why}`), details),
    );
  };
  const listeners: Record<string, (value: never) => void> = {
    error: settle,
    end: () => settle(tunnelFailed('Connection to establish proxy tunnel ended unexpectedly')),
    timeout() {
      const error = tunnelFailed(`Connection to establish proxy tunnel timed out after ${to.timeout}ms`);
      settle(Object.assign(error, { proxyTunnelTimeout: to.timeout }));
    },
    data(chunk: Buffer) {
      answer += chunk.toString('latin1');
      if (!answer.includes('\r\n\r\n'))
        return answer.length > LONGEST_ANSWER ? refuse('its answer is too long') : undefined;
      const statusLine = answer.slice(0, answer.indexOf('\r\n'));
      const statusCode = Number(statusLine.split(' ')[1]);
      // In TLS the client speaks first, so nothing can follow a success.
      if (statusCode >= 200 && statusCode < 300) settle(null);
      else refuse(statusLine, { statusCode });
    },
  };
  for (const [event, listener] of Object.entries(listeners)) socket.on(event, listener);
  socket.write(requestFor(proxy, authority));
}
