import { engineExtras } from './bootstrap/loader.ts';

const { set } = Reflect;
function Heir() {}

/**
 * V8 turns an object into a hash table when a property changes its kind. It turns a prototype back when told of it
 * again, and optimised code then takes its members for constants.
 */
export function keepFast(object: object): void {
  Heir.prototype = object;
  Heir.prototype = Object.prototype;
}

/** Defines a property whose value is made when first read. No script can tell it from an ordinary one. */
export function defineLazy(target: object, name: string, make: () => unknown, enumerable = true): void {
  let made: { value: unknown } | undefined;
  const read = () => {
    // A frozen target goes on asking.
    if (made !== undefined) return made.value;
    made = { value: make() };
    if (engineExtras.isComputed(target, name)) set(target, name, made.value);
    keepFast(target);
    return made.value;
  };
  engineExtras.defineLazy(target, name, read, enumerable);
}

/** The same for what is a getter in Node, and so is not made when its descriptor is read. */
export function defineLazyGetter(target: object, name: string, make: () => unknown, enumerable = true): void {
  const settle = (owner: object, value: unknown) =>
    Reflect.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
  let made: { value: unknown } | undefined;
  Object.defineProperty(target, name, {
    enumerable,
    configurable: true,
    get() {
      // A frozen target keeps the getter, so the value is remembered here too.
      made ??= { value: make() };
      settle(target, made.value);
      keepFast(target);
      return made.value;
    },
    set(this: object | undefined, value: unknown) {
      settle(this ?? target, value);
    },
  });
}
