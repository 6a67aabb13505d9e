// Which requests go through a proxy, from HTTP_PROXY, HTTPS_PROXY and NO_PROXY.

import { URL } from '../../whatwg/url.ts';
import { Buffer } from '../buffer/buffer.ts';
import { invalidProxy } from './errors.ts';

export type ProxyEnv = Record<string, string | undefined>;

function ipv4Number(text: string): number {
  return /^\d+(?:\.\d+){3}$/.test(text) ? text.split('.').reduce((sum, part) => sum * 256 + Number(part), 0) : NaN;
}

function exempts(rule: string, host: string, port: number | string): boolean {
  if (rule === '*' || rule === host || rule === `${host}:${port}`) return true;
  if (rule.startsWith('*.')) return host.endsWith(rule.slice(1));
  if (rule.startsWith('.')) return host.endsWith(rule) || host === rule.slice(1);
  const [from, to] = rule.split('-').map((end) => ipv4Number(end.trim()));
  return from <= ipv4Number(host) && ipv4Number(host) <= to;
}

export class Proxy {
  readonly href: string;
  readonly isSecure: boolean;
  readonly host: string;
  readonly port: number;
  /** The value of Proxy-Authorization. */
  readonly authorization: string | undefined;
  private readonly exemptions: string[];

  constructor(address: string, exemptions: string) {
    if (/[\r\n]/.test(address)) throw invalidProxy(`Invalid proxy URL: ${address}`);
    if (!URL.canParse(address)) throw invalidProxy(`Invalid proxy URL: ${address}`);
    const url = new URL(address);
    const credentials = `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
    url.username = url.password = '';
    this.href = url.href;
    this.isSecure = url.protocol === 'https:';
    this.host = url.hostname.replace(/^\[(.*)\]$/, '$1');
    this.port = Number(url.port) || (this.isSecure ? 443 : 80);
    this.authorization = credentials === ':' ? undefined : `Basic ${Buffer.from(credentials).toString('base64')}`;
    this.exemptions = exemptions
      .toLowerCase()
      .split(',')
      .map((rule) => rule.trim())
      .filter(Boolean);
  }

  carries(host: string | null | undefined, port: number | string | null | undefined): boolean {
    return !this.exemptions.some((rule) => exempts(rule, (host || 'localhost').toLowerCase(), port ?? ''));
  }
}

/** The proxy for requests of `protocol`, if `env` names an HTTP one. Lower case wins. */
export function proxyFrom(env: ProxyEnv, protocol: string): Proxy | undefined {
  const read = (name: string) => env[name] || env[name.toUpperCase()];
  const address = read(`${protocol.slice(0, -1)}_proxy`);
  if (!address) return undefined;
  const proxy = new Proxy(address, read('no_proxy') ?? '');
  return /^https?:/.test(proxy.href) ? proxy : undefined;
}
