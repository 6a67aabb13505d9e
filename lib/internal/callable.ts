// Packages call Node's constructors without `new`, and on objects of their own (`Stream.call(this)`).
// A class refuses both, so its members are written as a class and its constructor as a function.

/* oxlint-disable typescript/no-explicit-any */
type Class = abstract new (...parameters: any[]) => object;

/** A constructor that can also be called, and be extended by a class. */
export type Callable<Members extends Class, Parameters extends unknown[]> = Omit<Members, 'prototype'> & {
  new (...parameters: Parameters): InstanceType<Members>;
  (this: unknown, ...parameters: Parameters): InstanceType<Members>;
  prototype: InstanceType<Members>;
};

/**
 * Gives `construct` the prototype, statics and parent of `members`, a class whose fields are all
 * `declare`d and which has no constructor. Its methods become enumerable, as Node's are.
 *
 *     class SocketMembers extends Duplex { declare connecting: boolean; connect() {} }
 *     export type Socket = SocketMembers;
 *     export const Socket = callable(SocketMembers, function Socket(this: Socket, options?: Options) {
 *       if (!(this instanceof Socket)) return Reflect.construct(Socket, [options]);
 *       Duplex.call(this, options);
 *     });
 */
export function callable<Members extends Class, Parameters extends unknown[]>(
  members: Members,
  construct: (this: InstanceType<Members>, ...parameters: Parameters) => unknown,
): Callable<Members, Parameters> {
  adopt(construct, members, ['name', 'length', 'prototype']);
  adopt(construct.prototype, members.prototype, ['constructor']);
  return construct as unknown as Callable<Members, Parameters>;
}

function adopt(target: object, source: object, except: PropertyKey[]): void {
  Object.setPrototypeOf(target, Object.getPrototypeOf(source));
  for (const key of Reflect.ownKeys(source)) {
    if (except.includes(key)) continue;
    const descriptor = Object.getOwnPropertyDescriptor(source, key)!;
    Object.defineProperty(target, key, { ...descriptor, enumerable: typeof key === 'string' && 'value' in descriptor });
  }
}
