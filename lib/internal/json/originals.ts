// What JSON needs of V8, from before any program could replace it.

export const parseByV8 = JSON.parse;
export const stringifyByV8 = JSON.stringify;
export const apply = Reflect.apply;
export const slice = String.prototype.slice;
export const toSpliced = Array.prototype.toSpliced;
export const OriginalFunction = Function;
export const OriginalInt32Array = Int32Array;
export const OriginalFloat64Array = Float64Array;
