// net.BlockList.

import * as native from 'binding:net';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { defineCloning } from '../serialize.ts';
import { kInspect } from '../symbols.ts';
import { validateArray, validateInt32, validateString } from '../validators.ts';
import { inspectFields, SocketAddress } from './socket-address.ts';

type Address = string | SocketAddress;

const RULE = /^(Address|Range|Subnet): (IPv[46]) ([\da-f:.]+)(?:-([\da-f:.]+)|\/(\d{1,3}))?$/i;

let shareWith: (list: BlockList, ticket: number) => void;

function toAddress(address: Address, family: string, name: string): SocketAddress {
  if (SocketAddress.isSocketAddress(address)) return address;
  validateString(address, name);
  validateString(family, 'family');
  return new SocketAddress({ address, family });
}

function addressRule(address: Address, family: string): native.Rule {
  return ['Address', toAddress(address, family, 'address').address, ''];
}

function rangeRule(start: Address, end: Address, family: string): native.Rule {
  return ['Range', toAddress(start, family, 'start').address, toAddress(end, family, 'end').address];
}

function subnetRule(network: Address, prefix: number, family: string): native.Rule {
  const first = toAddress(network, family, 'network');
  validateInt32(prefix, 'prefix', 0, first.family === 'ipv4' ? 32 : 128);
  return ['Subnet', first.address, String(prefix)];
}

function cidrRule(cidr: unknown): native.Rule {
  validateString(cidr, 'cidr');
  const [, network, prefix] = /^(.*)\/(\d+)$/.exec(cidr) ?? [];
  if (!prefix) throw invalidArgValue('cidr', cidr, 'must contain a prefix length (e.g. "10.0.0.0/8")');
  return subnetRule(network!, Number(prefix), network!.includes(':') ? 'ipv6' : 'ipv4');
}

export class BlockList {
  static readonly PRIVATE_RANGES = Object.freeze([
    '10.0.0.0/8',
    '172.16.0.0/12',
    '192.168.0.0/16',
    '127.0.0.0/8',
    '::1/128',
    '169.254.0.0/16',
    'fe80::/10',
    'fc00::/7',
  ]);

  #rules = native.createRules();

  static {
    const clone = (list: BlockList) => native.shareRules(list.#rules);
    defineCloning(this, { revive: ['internal/net/block-list', 'revive'], clone });
    shareWith = (list, ticket) => void (list.#rules = native.redeemRules(ticket) ?? list.#rules);
  }

  static isBlockList(value: unknown): value is BlockList {
    return typeof value === 'object' && value !== null && #rules in value;
  }

  #add(rule: native.Rule): boolean {
    return native.changeRule(this.#rules, true, ...rule);
  }

  #remove(rule: native.Rule): void {
    native.changeRule(this.#rules, false, ...rule);
  }

  addAddress(address: Address, family = 'ipv4'): void {
    this.#add(addressRule(address, family));
  }

  addAddresses(addresses: Address[], family = 'ipv4'): void {
    validateArray(addresses, 'addresses');
    for (const rule of Array.from(addresses, (address) => addressRule(address, family))) this.#add(rule);
  }

  addRange(start: Address, end: Address, family = 'ipv4'): void {
    if (this.#add(rangeRule(start, end, family))) return;
    throw invalidArgValue('start', toAddress(start, family, 'start'), 'must come before end');
  }

  addSubnet(network: Address, prefix: number, family = 'ipv4'): void {
    this.#add(subnetRule(network, prefix, family));
  }

  addCIDR(cidr: string): void {
    this.#add(cidrRule(cidr));
  }

  addCIDRs(cidrs: string[]): void {
    validateArray(cidrs, 'cidrs');
    for (const rule of Array.from(cidrs, cidrRule)) this.#add(rule);
  }

  removeAddress(address: Address, family = 'ipv4'): void {
    this.#remove(addressRule(address, family));
  }

  removeRange(start: Address, end: Address, family = 'ipv4'): void {
    this.#remove(rangeRule(start, end, family));
  }

  removeSubnet(network: Address, prefix: number, family = 'ipv4'): void {
    this.#remove(subnetRule(network, prefix, family));
  }

  removeCIDR(cidr: string): void {
    this.#remove(cidrRule(cidr));
  }

  clear(): void {
    native.clearRules(this.#rules);
  }

  check(address: Address, family = 'ipv4'): boolean {
    if (SocketAddress.isSocketAddress(address))
      return native.matchesRules(this.#rules, address.address, address.family === 'ipv4');
    validateString(address, 'address');
    validateString(family, 'family');
    const name = family === 'ipv4' ? family : family.toLowerCase();
    return (name === 'ipv4' || name === 'ipv6') && native.matchesRules(this.#rules, address, name === 'ipv4');
  }

  get rules(): string[] {
    return native.listRules(this.#rules);
  }

  get size(): number {
    return this.rules.length;
  }

  toJSON(): string[] {
    return this.rules;
  }

  /** Adds the rules that `toJSON` gave. As in Node, a line that is no rule is skipped. */
  fromJSON(data: string | string[]): void {
    const lines: unknown = typeof data === 'string' ? JSON.parse(data.trim()) : data;
    if (!Array.isArray(lines) || lines.findIndex((line) => typeof line !== 'string') !== -1) {
      throw invalidArgType('data', ['string', 'string[]'], data);
    }
    for (const line of lines as string[]) {
      const [, kind = '', family, first, last, prefix] = RULE.exec(line.trim()) ?? [];
      if (/^address$/i.test(kind)) this.addAddress(first!, family);
      else if (last !== undefined) this.addRange(first!, last, family);
      else if (prefix !== undefined) this.addSubnet(first!, Number(prefix), family);
    }
  }

  [kInspect](depth: number, options: object): unknown {
    return depth < 0 ? this : inspectFields('BlockList', { rules: this.rules }, depth, options);
  }
}

export function revive(ticket: number): BlockList {
  const list = new BlockList();
  shareWith(list, ticket);
  return list;
}

export function validateBlockList(value: unknown, name: string): BlockList {
  if (!BlockList.isBlockList(value)) throw invalidArgType(name, 'net.BlockList', value);
  return value;
}
