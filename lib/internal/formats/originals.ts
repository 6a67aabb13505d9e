// What formatting needs of V8, from before any program could replace it.

const { getTime, toISOString, toJSON, toLocaleDateString, toLocaleString, toLocaleTimeString, toUTCString, valueOf } =
  Date.prototype;

export const dateMethods = {
  getTime,
  toISOString,
  toJSON,
  toLocaleDateString,
  toLocaleString,
  toLocaleTimeString,
  toPrimitive: Date.prototype[Symbol.toPrimitive],
  toUTCString,
  valueOf,
};
export const numberMethods = { toLocaleString: Number.prototype.toLocaleString };
export const { DateTimeFormat, NumberFormat } = Intl;
export const apply = Reflect.apply;
export const objectPrototype = Object.prototype;
