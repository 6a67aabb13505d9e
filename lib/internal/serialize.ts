// How a class takes part in structured cloning. Importing this loads nothing else.

export const kCloning = Symbol('cloning');

export interface Cloning<Instance = never> {
  /** The module in `lib/`, without its extension, and its export that makes an instance from the data. */
  revive?: [module: string, name: string];
  /** Returns the data, which is itself cloned. */
  clone?(instance: Instance): unknown;
  /** Throws if the instance cannot be transferred just now. It is called before anything is detached. */
  checkTransfer?(instance: Instance): void;
  /** Detaches the instance, and returns the data with what must be transferred inside it. */
  transfer?(instance: Instance): { data: unknown; transfer?: object[] };
}

/** With neither `clone` nor `transfer`, instances cannot be cloned, rather than turning into plain objects. */
export function defineCloning<Instance extends object>(
  Class: { prototype: Instance },
  cloning: Cloning<Instance> = {},
): void {
  Object.defineProperty(Class.prototype, kCloning, { value: cloning, configurable: true });
}
