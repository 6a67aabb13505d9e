// The numbers of the built-in kinds of object, in the order of crates/bindings/src/util/kinds.rs.

export const ORDINARY = 0;
export const PROXY = 1;
export const MAP = 2;
export const SET = 3;
export const DATE = 4;
export const ERROR = 5;
export const REGEXP = 6;
export const PROMISE = 7;
export const ARRAY_BUFFER = 8;
export const SHARED_ARRAY_BUFFER = 9;
export const WEAK_MAP = 10;
export const WEAK_SET = 11;
export const MAP_ITERATOR = 12;
export const SET_ITERATOR = 13;
export const ARGUMENTS = 14;
export const NAMESPACE = 15;
export const EXTERNAL = 16;
// The boxed primitives end the list.
export const BOXED_NUMBER = 17;
export const BOXED_STRING = 18;
export const BOXED_BOOLEAN = 19;
export const BOXED_BIGINT = 20;
export const BOXED_SYMBOL = 21;

// Only `isKind` knows these.
export const ASYNC_FUNCTION = 22;
export const GENERATOR_FUNCTION = 23;
export const GENERATOR = 24;
