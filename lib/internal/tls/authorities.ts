// The lists of trusted certificates. Rondo bundles none, so the system's stand in for Node's.

import * as native from 'binding:tls';
import { Buffer } from '../buffer/buffer.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { validateArray, validateString } from '../validators.ts';

const lists = new Map<string, readonly string[]>();

function read(type: string): string[] {
  if (type === 'default') return [...new Set([...getCACertificates('system'), ...getCACertificates('extra')])];
  if (type === 'system' || type === 'bundled' || type === 'extra') return native.rootCertificates(type === 'extra');
  throw invalidArgValue('type', type);
}

export function getCACertificates(type = 'default'): readonly string[] {
  validateString(type, 'type');
  if (!lists.has(type)) lists.set(type, Object.freeze(read(type)));
  return lists.get(type)!;
}

export function setDefaultCACertificates(certs: unknown): void {
  validateArray(certs, 'certs');
  const files = Array.from(certs, (pem, index) => {
    if (typeof pem === 'string') return Buffer.from(pem);
    if (!ArrayBuffer.isView(pem)) throw invalidArgType(`certs[${index}]`, ['string', 'ArrayBufferView'], pem);
    return pem;
  });
  lists.set('default', Object.freeze(native.setDefaultRoots(files)));
}
