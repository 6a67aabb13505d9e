// The library's side of structured cloning: transfer lists, and the objects that V8 cannot copy itself.

import * as native from 'binding:serialize';
import defer * as exceptions from '../../whatwg/dom-exception.ts';
import { loadInternal } from '../bootstrap/loader.ts';
import { isPoolMemory } from '../buffer/memory.ts';
import { codedError } from '../errors/coded.ts';
import { wrongType } from '../errors/common.ts';
import { process } from '../process/process.ts';
import { type Cloning, kCloning } from '../serialize.ts';
import { isArrayBuffer } from '../util/types.ts';
import { isObjectOrFunction } from '../values.ts';
import defer * as ports from './ports.ts';

/** The module and export that revive an object, and their data. */
type Recipe = [module: string, name: string, data: unknown];
export type Transfers = [objects: object[] | undefined, buffers: ArrayBuffer[] | undefined];

export const NO_TRANSFERS: Transfers = [undefined, undefined];

const untransferable = new WeakSet<object>();
let isConnected = false;

/** A context of `node:vm` in which a port's messages are made, and how a port appears there. */
export interface Realm {
  global: object;
  present(port: ports.MessagePort): object;
}

/** The ports that came with the message being read, and where it is being read. */
export const arrivals = { ports: undefined as object[] | undefined, realm: undefined as Realm | undefined };

const cloningOf = (object: object) => (object as { [kCloning]?: Cloning<object> })[kCloning];

export function refuse(message: string): never {
  throw new exceptions.DOMException(message, 'DataCloneError');
}

/** What is written in place of an object: its place in the transfer list, or how to copy it. */
function describe(object: object, transferred: object[] | undefined, isMarked: boolean): number | Recipe {
  const place = transferred?.indexOf(object) ?? -1;
  if (place >= 0) return place;
  // A subclass's prototype inherits the mark of its class, but is no instance.
  const isPlain = object === process.env || (!isMarked && object.constructor?.prototype === object);
  if (isPlain) return ['internal/worker/cloning', 'asIs', { ...object }];
  const cloning = isMarked ? undefined : cloningOf(object);
  if (cloning?.clone) return [...cloning.revive!, cloning.clone(object)];
  if (cloning?.checkTransfer || cloning?.transfer) {
    refuse('Object that needs transfer was found in message but not listed in transferList');
  }
  refuse('Cannot clone object of unsupported type.');
}

export const asIs = (data: object): object => data;

function revive(recipe: number | Recipe, transferred: object[]): object {
  if (typeof recipe === 'number') return transferred[recipe];
  if (arrivals.realm !== undefined) {
    const message = 'A message object could not be deserialized successfully in the target vm.Context';
    throw codedError(Error, 'ERR_MESSAGE_TARGET_CONTEXT_UNAVAILABLE', message);
  }
  return (loadInternal(recipe[0])[recipe[1]] as (data: unknown) => object)(recipe[2]);
}

/** Called only once the message is written, so that a failure detaches nothing. A port has no recipe. */
function detach(objects: object[]): [number[], (Recipe | undefined)[], ...Transfers] {
  const portIds: number[] = [];
  const nested: object[] = [];
  const recipes = objects.map((object): Recipe | undefined => {
    if (ports.isPort(object)) return void portIds.push(ports.giveUp(object));
    const cloning = cloningOf(object)!;
    const { data, transfer = [] } = cloning.transfer!(object);
    nested.push(...transfer);
    return [...cloning.revive!, data];
  });
  return [portIds, recipes, ...sortTransfers(nested)];
}

function adopt(portIds: number[], recipes: (Recipe | undefined)[]): object[] {
  const arrived = (arrivals.ports = portIds.map((id) => ports.wrapPort(id)));
  const shown = arrivals.realm ? arrived.map(arrivals.realm.present) : arrived;
  let next = 0;
  return recipes.map((recipe) => (recipe === undefined ? shown[next++] : revive(recipe, [])));
}

/** Call this before Rust packs or unpacks a message. */
export function connectCloning(): void {
  if (!isConnected) native.connectCloning(kCloning, refuse, describe, detach, adopt, revive);
  isConnected = true;
}

/** Checks a transfer list, and parts its buffers from its other objects. */
export function sortTransfers(list: readonly unknown[], sender?: object): Transfers {
  if (list.length === 0) return NO_TRANSFERS;
  const objects: object[] = [];
  const buffers: ArrayBuffer[] = [];
  const seen = new Set<object>();
  for (const item of list) {
    if (!isObjectOrFunction(item)) refuse('Found invalid object in transferList');
    if (untransferable.has(item)) refuse('Cannot transfer object of unsupported type.');
    if (item === sender) refuse('Transfer list contains source port');
    const isBuffer = isArrayBuffer(item);
    if (seen.has(item)) refuse(`Transfer list contains duplicate ${isBuffer ? 'ArrayBuffer' : item.constructor.name}`);
    seen.add(item);
    if (isBuffer) {
      if (item.detached) refuse('An ArrayBuffer is detached and could not be cloned');
      if (isPoolMemory(item) || !native.isDetachable(item)) refuse('Cannot transfer object of unsupported type.');
      buffers.push(item);
      continue;
    }
    const cloning = cloningOf(item);
    if (!cloning?.checkTransfer && !cloning?.transfer) refuse('Found invalid object in transferList');
    cloning.checkTransfer?.(item);
    objects.push(item);
  }
  return [objects.length > 0 ? objects : undefined, buffers.length > 0 ? buffers : undefined];
}

function toList(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  const iterate = isObjectOrFunction(value) && value[Symbol.iterator];
  const iterator = typeof iterate === 'function' ? iterate.call(value) : undefined;
  return typeof iterator?.next === 'function' ? Array.from({ [Symbol.iterator]: () => iterator }) : undefined;
}

function notIterable(name: string): never {
  throw wrongType(`Optional ${name} argument must be an iterable`);
}

/** The second argument of `postMessage`: a list, or options that hold one. */
export function readTransferList(given: unknown): unknown[] {
  if (given === undefined || given === null) return [];
  if (!isObjectOrFunction(given)) notIterable('transferList');
  const list = toList(given);
  if (list !== undefined) return list;
  const { transfer } = given as { transfer?: unknown };
  return transfer === undefined ? [] : (toList(transfer) ?? notIterable('options.transfer'));
}

export function markAsUntransferable(value: unknown): void {
  if (isObjectOrFunction(value)) untransferable.add(value);
}

export function isMarkedAsUntransferable(value: unknown): boolean {
  return untransferable.has(value as object) || (isArrayBuffer(value) && isPoolMemory(value));
}

export function markAsUncloneable(value: unknown): void {
  if (isObjectOrFunction(value)) native.markUncloneable(value);
}
