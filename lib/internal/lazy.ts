import { engineExtras } from './bootstrap/loader.ts';

/** Defines a property whose value is made when first read. No script can tell it from an ordinary one. */
export function defineLazy(target: object, name: string, make: () => unknown, enumerable = true): void {
  engineExtras.defineLazy(target, name, make, enumerable);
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
      return made.value;
    },
    set(this: object | undefined, value: unknown) {
      settle(this ?? target, value);
    },
  });
}
