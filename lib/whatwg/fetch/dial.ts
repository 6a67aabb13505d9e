// Opening a connection to a URL's host: through a proxy if the program chose one, and with TLS.

import defer * as handshake from '../../internal/http/handshake.ts';
import defer * as proxies from '../../internal/http/proxy.ts';
import { clearTimeout, setTimeout } from '../../internal/loop/timers.ts';
import { isIP } from '../../internal/net/ip.ts';
import { Socket } from '../../internal/net/socket.ts';
import { getOption } from '../../internal/options.ts';
import { process } from '../../internal/process/process.ts';
import defer * as tls from '../../node/tls.ts';
import type { URL } from '../url.ts';
import { connectTimeout, socketClosed } from './errors.ts';
import { proxyChoice } from './proxy-choice.ts';

const CONNECT_TIMEOUT_MS = 10_000;

function proxyFor(host: string, port: number, isSecure: boolean): proxies.Proxy | undefined {
  const { env } = process;
  const source = proxyChoice.env ?? (getOption('--use-env-proxy') || env.NODE_USE_ENV_PROXY === '1' ? env : undefined);
  const proxy = source && proxies.proxyFrom(source, isSecure ? 'https:' : 'http:');
  return proxy?.carries(host, port) ? proxy : undefined;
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
    try {
      const { status } = await handshake.requestTunnel(tunnel, proxy, `${url.hostname}:${port}`, socketClosed);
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
