// `mock` and `t.mock`: replaces functions, methods and properties, and puts them back.

import { invalidArgType, invalidArgValue, invalidState } from '../../errors/common.ts';
import { getOption } from '../../options.ts';
import { validateBoolean, validateFunction, validateInteger, validateObject } from '../../validators.ts';
import defer * as modules from './modules.ts';
import defer * as clocks from './timers.ts';

type Key = string | symbol;

interface MethodOptions {
  getter?: boolean;
  setter?: boolean;
  times?: number;
}

function validateKey(key: unknown, name: string): asserts key is Key {
  if (typeof key !== 'string' && typeof key !== 'symbol') throw invalidArgType(name, ['string', 'symbol'], key);
}

function validateTimes(times: unknown): asserts times is number {
  if (times !== Infinity) validateInteger(times, 'options.times', 1);
}

function findDescriptor(object: object | null, key: Key): PropertyDescriptor | undefined {
  return object === null
    ? undefined
    : (Object.getOwnPropertyDescriptor(object, key) ?? findDescriptor(Object.getPrototypeOf(object), key));
}

let spyOn: (context: MockFunctionContext, original: Function) => Function;

class MockFunctionContext {
  #calls: object[] = [];
  #implementation: Function;
  readonly #once = new Map<number, Function>();
  readonly #times: number;
  readonly #original: Function;
  readonly #putBack: (() => void) | undefined;

  constructor(original: Function, implementation: Function, times: number, putBack?: () => void) {
    this.#original = original;
    this.#implementation = implementation;
    this.#times = times;
    this.#putBack = putBack;
  }

  get calls(): object[] {
    return [...this.#calls];
  }

  callCount(): number {
    return this.#calls.length;
  }

  mockImplementation(implementation: unknown): void {
    validateFunction(implementation, 'implementation');
    this.#implementation = implementation;
  }

  mockImplementationOnce(implementation: unknown, onCall?: unknown): void {
    validateFunction(implementation, 'implementation');
    const call = onCall ?? this.#calls.length;
    validateInteger(call, 'onCall', this.#calls.length);
    this.#once.set(call, implementation);
  }

  resetCalls(): void {
    this.#calls = [];
  }

  restore(): void {
    if (this.#putBack === undefined) this.#implementation = this.#original;
    else this.#putBack();
  }

  #record(values: unknown[], receiver: unknown, target: Function | undefined, run: (fn: Function) => unknown): unknown {
    const index = this.#calls.length;
    const implementation = this.#once.get(index) ?? this.#implementation;
    this.#once.delete(index);
    if (index + 1 === this.#times) this.restore();
    let result: unknown;
    let error: unknown;
    try {
      return (result = run(implementation));
    } catch (thrown) {
      throw (error = thrown);
    } finally {
      const call = { arguments: values, error, result, stack: new Error(), target, this: target ? result : receiver };
      this.#calls.push(Object.setPrototypeOf(call, null));
    }
  }

  static {
    spyOn = (context, original) =>
      new Proxy(original, {
        apply: (_, receiver, values) =>
          context.#record(values, receiver, undefined, (fn) => Reflect.apply(fn, receiver, values)),
        construct: (target, values, maker) =>
          context.#record(values, undefined, target, (fn) => Reflect.construct(fn, values, maker)) as object,
        get: (target, key, receiver) => (key === 'mock' ? context : Reflect.get(target, key, receiver)),
      });
  }
}

class MockPropertyContext {
  #accesses: object[] = [];
  #value: unknown;
  readonly #once = new Map<number, unknown>();
  readonly #key: Key;
  readonly #object: object;
  readonly #descriptor: PropertyDescriptor;

  constructor(object: object, key: Key, replacement: unknown[]) {
    const descriptor = Object.getOwnPropertyDescriptor(object, key);
    if (descriptor === undefined) throw invalidArgValue('propertyName', key, 'is not a property of the object');
    this.#object = object;
    this.#key = key;
    this.#descriptor = descriptor;
    this.#value = replacement.length > 0 ? replacement[0] : Reflect.get(object, key);
    const get = () => this.#access('get', this.#value);
    Object.defineProperty(object, key, { get, set: this.mockImplementation.bind(this) });
  }

  #access(type: string, usual: unknown): unknown {
    const index = this.#accesses.length;
    const value = this.#once.has(index) ? this.#once.get(index) : usual;
    this.#once.delete(index);
    this.#accesses.push(Object.setPrototypeOf({ type, value, stack: new Error() }, null));
    return value;
  }

  get accesses(): object[] {
    return [...this.#accesses];
  }

  accessCount(): number {
    return this.#accesses.length;
  }

  mockImplementation(value: unknown): void {
    if (!this.#descriptor.writable && !this.#descriptor.set)
      throw invalidArgValue('propertyName', this.#key, 'cannot be set');
    this.#value = this.#access('set', value);
  }

  mockImplementationOnce(value: unknown, onAccess?: unknown): void {
    const access = onAccess ?? this.#accesses.length;
    validateInteger(access, 'onAccess', this.#accesses.length);
    this.#once.set(access, value);
  }

  resetAccesses(): void {
    this.#accesses = [];
  }

  restore(): void {
    Object.defineProperty(this.#object, this.#key, this.#descriptor);
  }
}

const isOptions = (value: unknown) => typeof value === 'object' && value !== null;

export class MockTracker {
  #mocks: { restore(): void }[] = [];
  #timers: clocks.MockTimers | undefined;

  get timers(): clocks.MockTimers {
    return (this.#timers ??= new clocks.MockTimers());
  }

  #track<Context extends { restore(): void }>(context: Context): Context {
    this.#mocks.push(context);
    return context;
  }

  fn(...parts: unknown[]): Function {
    const optionsAt = parts.slice(0, 2).findIndex(isOptions);
    const [options = {}] = parts.splice(optionsAt < 0 ? 2 : optionsAt);
    const [original = function () {}, implementation = original] = parts;
    validateFunction(original, 'original');
    validateFunction(implementation, 'implementation');
    validateObject(options, 'options');
    const { times = Infinity } = options as MethodOptions;
    validateTimes(times);
    return spyOn(this.#track(new MockFunctionContext(original, implementation, times)), original);
  }

  method(object: unknown, methodName: unknown, ...parts: unknown[]): Function {
    validateKey(methodName, 'methodName');
    if (typeof object !== 'function' && !Array.isArray(object)) validateObject(object, 'object');
    const [implementation, options = {}] = isOptions(parts[0]) ? [undefined, parts[0]] : parts;
    if (implementation !== undefined) validateFunction(implementation, 'implementation');
    validateObject(options, 'options');
    const { getter = false, setter = false, times = Infinity } = options as MethodOptions;
    validateBoolean(getter, 'options.getter');
    validateBoolean(setter, 'options.setter');
    validateTimes(times);
    if (getter && setter) throw invalidArgValue('options.setter', setter, "cannot be used with 'options.getter'");

    const owner = object as object;
    const slot = getter ? 'get' : setter ? 'set' : 'value';
    // A member of a built-in module may be a getter until it is first read.
    if (slot === 'value' && findDescriptor(owner, methodName)?.get) Reflect.get(owner, methodName);
    const descriptor = findDescriptor(owner, methodName);
    const original: unknown = descriptor?.[slot];
    if (typeof original !== 'function') throw invalidArgValue('methodName', original, 'must be a method');
    const putBack = () => void Object.defineProperty(owner, methodName, descriptor!);
    const spy = spyOn(
      this.#track(new MockFunctionContext(original, implementation ?? original, times, putBack)),
      original,
    );
    Object.defineProperty(owner, methodName, { ...descriptor, [slot]: spy });
    return spy;
  }

  #accessor(kind: 'getter' | 'setter', object: unknown, methodName: unknown, parts: unknown[]): Function {
    const [implementation, options = {}] = isOptions(parts[0]) ? [undefined, parts[0]] : parts;
    validateObject(options, 'options');
    if ((options as MethodOptions)[kind] === false) throw invalidArgValue(`options.${kind}`, false, 'cannot be false');
    return this.method(object, methodName, implementation, {
      ...options,
      [kind]: (options as MethodOptions)[kind] ?? true,
    });
  }

  getter(object: unknown, methodName: unknown, ...parts: unknown[]): Function {
    return this.#accessor('getter', object, methodName, parts);
  }

  setter(object: unknown, methodName: unknown, ...parts: unknown[]): Function {
    return this.#accessor('setter', object, methodName, parts);
  }

  property(object: unknown, propertyName: unknown, ...replacement: unknown[]): object {
    validateObject(object, 'object');
    validateKey(propertyName, 'propertyName');
    const context = this.#track(new MockPropertyContext(object, propertyName, replacement));
    return new Proxy(object, {
      get: (target, key, receiver) => (key === 'mock' ? context : Reflect.get(target, key, receiver)),
    });
  }

  module(specifier: unknown, options?: object): object {
    if (!getOption('--experimental-test-module-mocks'))
      throw invalidState('mock.module() needs --experimental-test-module-mocks');
    return this.#track(modules.mockModule(specifier, options));
  }

  /** The latest first, so that a member that was mocked twice gets its true value back. */
  restoreAll(): void {
    for (const mock of this.#mocks.toReversed()) mock.restore();
  }

  reset(): void {
    this.restoreAll();
    this.#timers?.reset();
    this.#mocks = [];
  }
}
