// Opening a connection to a URL's host: through a proxy if the program chose one, and with TLS.

import type { Buffer } from '../../internal/buffer/buffer.ts';
import { statusCodeOf, UPGRADE } from '../../internal/http/head.ts';
import { createParser, Parser, RESPONSE } from '../../internal/http/parser.ts';
import defer * as proxies from '../../internal/http/proxy.ts';
import { clearTimeout, setTimeout } from '../../internal/loop/timers.ts';
import { isIP } from '../../internal/net/ip.ts';
import { Socket } from '../../internal/net/socket.ts';
import { getOption } from '../../internal/options.ts';
import { process } from '../../internal/process/process.ts';
import { ignore } from '../../internal/values.ts';
import defer * as tls from '../../node/tls.ts';
import type { URL } from '../url.ts';
import { connectTimeout, socketClosed } from './errors.ts';
import { proxyChoice } from './proxy-choice.ts';

const CONNECT_TIMEOUT_MS = 10_000;

export interface Head {
  text: string;
  status: number;
  reasonLength: number;
}

function proxyFor(host: string, port: number, isSecure: boolean): proxies.Proxy | undefined {
  const { env } = process;
  const source = proxyChoice.env ?? (getOption('--use-env-proxy') || env.NODE_USE_ENV_PROXY === '1' ? env : undefined);
  const proxy = source && proxies.proxyFrom(source, isSecure ? 'https:' : 'http:');
  return proxy?.carries(host, port) ? proxy : undefined;
}

/** Reads the answer to a request after which the connection carries something else; the rest stays in the socket. */
export function readHead(socket: Socket): Promise<Head> {
  const { promise, resolve, reject } = Promise.withResolvers<Head>();
  let head: Head | undefined;
  const onHead = (text: string, info: number, reasonLength: number) => {
    const status = statusCodeOf(info);
    if (status < 200 && status !== 101 && !(info & UPGRADE)) return;
    head = { text, status, reasonLength };
    parser.stop();
  };
  const parser = new Parser(createParser(RESPONSE), { onHead, onBody: ignore, onEnd: ignore });
  const onData = (chunk: Buffer) => {
    const error = parser.feed(chunk);
    if (error) return reject(error);
    if (!head) return;
    socket.off('data', onData).pause();
    if (parser.rest?.length) socket.unshift(parser.rest);
    resolve(head);
  };
  const onClose = () => reject(socket.errored ?? socketClosed());
  socket.on('data', onData).on('close', onClose);
  return promise.finally(() => {
    parser.close();
    socket.off('close', onClose);
  });
}

export class Dialing {
  /** The socket ignores errors until its user listens for them. */
  readonly connected: Promise<Socket>;
  private socket: Socket | undefined;

  constructor(url: URL) {
    const timer = setTimeout(() => this.abort(connectTimeout()), CONNECT_TIMEOUT_MS).unref();
    this.connected = this.reach(url).finally(() => clearTimeout(timer));
  }

  abort(error?: Error): void {
    this.socket?.destroy(error);
  }

  private async reach(url: URL): Promise<Socket> {
    const isSecure = url.protocol === 'https:' || url.protocol === 'wss:';
    const host = url.hostname.startsWith('[') ? url.hostname.slice(1, -1) : url.hostname;
    const port = Number(url.port) || (isSecure ? 443 : 80);
    const proxy = proxyFor(host, port, isSecure);
    if (!proxy) return this.open(host, port, isSecure);

    const tunnel = await this.open(proxy.host, proxy.port, proxy.isSecure);
    const target = `${url.hostname}:${port}`;
    const credentials = proxy.authorization ? `proxy-authorization: ${proxy.authorization}\r\n` : '';
    tunnel.write(`CONNECT ${target} HTTP/1.1\r\nhost: ${target}\r\n${credentials}\r\n`, 'latin1');
    try {
      const { status } = await readHead(tunnel);
      if (status !== 200) throw new Error(`Proxy response (${status}) !== 200 when HTTP Tunneling`);
    } catch (error) {
      tunnel.destroy();
      throw error;
    }
    return isSecure ? this.open(host, port, true, tunnel) : tunnel;
  }

  private open(host: string, port: number, isSecure: boolean, tunnel?: Socket): Promise<Socket> {
    const options = {
      host,
      port,
      socket: tunnel,
      servername: isIP(host) ? undefined : host,
      ALPNProtocols: ['http/1.1'],
    };
    const socket = (this.socket = isSecure
      ? (tls.default.connect(options) as Socket)
      : new Socket().connect({ host, port }));
    return new Promise((resolve, reject) => {
      socket
        .setNoDelay(true)
        .on('error', reject)
        .on('close', () => socket.errored || isReady || reject(socketClosed()));
      let isReady = false;
      socket.once(isSecure ? 'secureConnect' : 'connect', () => {
        isReady = true;
        resolve(socket);
      });
    });
  }
}
