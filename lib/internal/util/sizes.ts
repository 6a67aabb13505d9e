// The true sizes of collections, whatever has become of their prototypes.

const getter = (holder: object, name: string) =>
  Function.prototype.call.bind(Object.getOwnPropertyDescriptor(holder, name)!.get!) as (value: object) => number;

export const sizeOfMap = getter(Map.prototype, 'size');
export const sizeOfSet = getter(Set.prototype, 'size');
export const lengthOfTypedArray = getter(Object.getPrototypeOf(Int8Array.prototype), 'length');
