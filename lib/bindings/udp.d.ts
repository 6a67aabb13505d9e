// Where a function can fail, it returns a negative errno.

import type { AddressParts, Done } from './net.d.ts';

export type Option = 'setBroadcast' | 'setTTL' | 'setMulticastTTL' | 'setMulticastLoopback';

/** Only `id` and `status` come with a failure. */
export function setHook(
  hook: (id: number, status: number, bytes: ArrayBuffer, address: string, version: number, port: number) => void,
): void;
export function create(version: number): number;
export function open(fd: number): number;
export function fdOf(id: number): number;
export function close(id: number): void;
export function bind(
  id: number,
  address: string,
  port: number,
  ipv6Only: boolean,
  reuseAddress: boolean,
  reusePort: boolean,
): number;
export function connect(id: number, address: string, port: number): number;
export function disconnect(id: number): number;
export function address(id: number, ofPeer: boolean): AddressParts | number;
export function setReceiving(id: number, receiving: boolean): number;
export function setReferenced(id: number, referenced: boolean): void;
/** After EAGAIN the datagram goes to `enqueue`. */
export function trySend(id: number, bytes: ArrayBufferView, address: string | undefined, port: number): number;
export function enqueue(id: number, bytes: ArrayBufferView, to: string | undefined, port: number, done: Done): number;
export function queued(id: number): [count: number, bytes: number];
/** Sets the size unless `size` is 0, and returns it. */
export function bufferSize(id: number, isForReceiving: boolean, size: number): number;
export function setOption(id: number, name: Option, value: number): number;
export function setMulticastInterface(id: number, address: string): number;
export function setMembership(id: number, isMember: boolean, group: string, source?: string, via?: string): number;
