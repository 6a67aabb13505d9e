// net.SocketAddress.

import * as native from 'binding:net';
import defer * as urls from '../../whatwg/url.ts';
import { invalidArgValue } from '../errors/common.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { defineCloning } from '../serialize.ts';
import { kComparable, kInspect } from '../symbols.ts';
import { validateObject, validateString, validateUint32 } from '../validators.ts';
import { invalidAddress } from './errors.ts';
import { isIP, validatePort } from './ip.ts';

interface Fields {
  address: string;
  port: number;
  family: string;
  flowlabel: number;
}

const FLOW_LABEL_BITS = 0xfffff;

/** How a class whose state is hidden shows `fields` instead. */
export function inspectFields(name: string, fields: object, depth: number, options: { depth?: number | null }) {
  return `${name} ${inspection.inspect(fields, { ...options, depth: options.depth == null ? null : depth })}`;
}

export class SocketAddress {
  readonly #fields: Fields;

  constructor(options: Partial<Fields> = {}) {
    validateObject(options, 'options');
    const { family: given = 'ipv4', port = 0, flowlabel = 0 } = options;
    const family = typeof given === 'string' ? given.toLowerCase() : given;
    if (family !== 'ipv4' && family !== 'ipv6') throw invalidArgValue('options.family', given);
    const { address = family === 'ipv4' ? '127.0.0.1' : '::' } = options;
    validateString(address, 'options.address');
    const checkedPort = validatePort(port, 'options.port');
    validateUint32(flowlabel, 'options.flowlabel');
    if (`ipv${isIP(address)}` !== family) throw invalidAddress();
    const label = family === 'ipv6' ? flowlabel & FLOW_LABEL_BITS : 0;
    this.#fields = { address: native.canonicalIp(address)!, port: checkedPort, family, flowlabel: label };
  }

  static isSocketAddress(value: unknown): value is SocketAddress {
    return typeof value === 'object' && value !== null && #fields in value;
  }

  /** Reads `1.2.3.4:80` or `[::1]:80`, in any spelling that a URL allows. */
  static parse(input: string): SocketAddress | undefined {
    validateString(input, 'input');
    const url = urls.URL.parse(`http://${input}`);
    const address = url?.hostname.replace(/^\[|\]$/g, '');
    if (!url || !isIP(address)) return undefined;
    // A URL forgets its scheme's own port.
    const port = Number(url.port || urls.URL.parse(`https://${input}`)!.port);
    return new SocketAddress({ address, port, family: `ipv${isIP(address)}` });
  }

  get address(): string {
    return this.#fields.address;
  }

  get port(): number {
    return this.#fields.port;
  }

  get family(): string {
    return this.#fields.family;
  }

  get flowlabel(): number {
    return this.#fields.flowlabel;
  }

  toJSON(): Fields {
    return { ...this.#fields };
  }

  [kComparable](): unknown {
    return #fields in this && this.#fields;
  }

  [kInspect](depth: number, options: object): unknown {
    return depth < 0 ? this : inspectFields('SocketAddress', this.toJSON(), depth, options);
  }
}

export const revive = (fields: Fields) => new SocketAddress(fields);
defineCloning(SocketAddress, { revive: ['internal/net/socket-address', 'revive'], clone: (it) => it.toJSON() });
