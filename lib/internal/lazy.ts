/** Defines a property whose value is made when first read, and is an ordinary one from then on. */
export function defineLazy(target: object, name: string | symbol, make: () => unknown, enumerable = true): void {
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
