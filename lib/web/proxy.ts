// The `trust proxy` setting.

import { invalidArgValue } from '../internal/errors/common.ts';
import defer * as blockLists from '../internal/net/block-list.ts';
import defer * as net from '../node/net.ts';

/** Whether the peer at `address`, `hop` steps from the server, is a proxy of ours. */
export type Trust = (address: string | undefined, hop: number) => unknown;

export const TRUST_NONE: Trust = () => false;

const NAMED_RANGES = new Map([
  ['loopback', ['127.0.0.0/8', '::1/128']],
  ['linklocal', ['169.254.0.0/16', 'fe80::/10']],
  ['uniquelocal', ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7']],
]);

function prefixLength(mask: string): number {
  if (!net.default.isIPv4(mask)) return /^\d+$/.test(mask) ? Number(mask) : NaN;
  const bits = mask
    .split('.')
    .map((byte) => Number(byte).toString(2).padStart(8, '0'))
    .join('');
  return /^1*0*$/.test(bits) ? bits.lastIndexOf('1') + 1 : NaN;
}

export function toTrust(setting: unknown): Trust {
  if (typeof setting === 'function') return setting as Trust;
  if (setting === true) return () => true;
  if (typeof setting === 'number') return (_, hop) => hop < setting;
  if (!setting) return TRUST_NONE;
  const { isIP } = net.default;
  const trusted = new blockLists.BlockList();
  const entries = [setting]
    .flat()
    .flatMap((entry) => String(entry).split(','))
    .map((entry) => entry.trim());
  for (const range of entries.flatMap((entry) => NAMED_RANGES.get(entry) ?? entry)) {
    const [address, mask] = range.split('/');
    const width = isIP(address) === 4 ? 32 : 128;
    const prefix = mask === undefined ? width : prefixLength(mask);
    if (isIP(address) === 0 || !(prefix <= width))
      throw invalidArgValue('trust proxy', range, 'must hold IP addresses or subnets');
    trusted.addSubnet(address, prefix, width === 32 ? 'ipv4' : 'ipv6');
  }
  return (address = '') => isIP(address) !== 0 && trusted.check(address, isIP(address) === 4 ? 'ipv4' : 'ipv6');
}

/** From the socket's peer outwards, up to the first address that is not trusted. */
export function addressChain(
  peer: string | undefined,
  forwardedFor: string | undefined,
  trust: Trust,
): (string | undefined)[] {
  const chain = [peer];
  for (const address of forwardedFor?.split(',').reverse() ?? []) {
    if (!trust(chain.at(-1), chain.length - 1)) break;
    if (address.trim() !== '') chain.push(address.trim());
  }
  return chain;
}
