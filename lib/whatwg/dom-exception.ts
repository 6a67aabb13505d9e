import { invalidThis } from '../internal/errors/common.ts';
import { defineCloning } from '../internal/serialize.ts';
import { isNativeError } from '../internal/util/types.ts';
import { defineConstants, defineInterface } from './webidl.ts';

/** In the order of their legacy codes, from 1: each constant, and the name that has its code, if one does. */
const LEGACY: [constant: string, name?: string][] = [
  ['INDEX_SIZE_ERR', 'IndexSizeError'],
  ['DOMSTRING_SIZE_ERR'],
  ['HIERARCHY_REQUEST_ERR', 'HierarchyRequestError'],
  ['WRONG_DOCUMENT_ERR', 'WrongDocumentError'],
  ['INVALID_CHARACTER_ERR', 'InvalidCharacterError'],
  ['NO_DATA_ALLOWED_ERR'],
  ['NO_MODIFICATION_ALLOWED_ERR', 'NoModificationAllowedError'],
  ['NOT_FOUND_ERR', 'NotFoundError'],
  ['NOT_SUPPORTED_ERR', 'NotSupportedError'],
  ['INUSE_ATTRIBUTE_ERR', 'InUseAttributeError'],
  ['INVALID_STATE_ERR', 'InvalidStateError'],
  ['SYNTAX_ERR', 'SyntaxError'],
  ['INVALID_MODIFICATION_ERR', 'InvalidModificationError'],
  ['NAMESPACE_ERR', 'NamespaceError'],
  ['INVALID_ACCESS_ERR', 'InvalidAccessError'],
  ['VALIDATION_ERR'],
  ['TYPE_MISMATCH_ERR', 'TypeMismatchError'],
  ['SECURITY_ERR', 'SecurityError'],
  ['NETWORK_ERR', 'NetworkError'],
  ['ABORT_ERR', 'AbortError'],
  ['URL_MISMATCH_ERR', 'URLMismatchError'],
  ['QUOTA_EXCEEDED_ERR', 'QuotaExceededError'],
  ['TIMEOUT_ERR', 'TimeoutError'],
  ['INVALID_NODE_TYPE_ERR', 'InvalidNodeTypeError'],
  ['DATA_CLONE_ERR', 'DataCloneError'],
];

export class DOMException extends Error {
  #details: { name: string; message: string };

  constructor(message: unknown = '', options: string | { name?: string; cause?: unknown } = 'Error') {
    const isDictionary = typeof options === 'object' && options !== null;
    const text = `${message}`;
    super(undefined, isDictionary ? options : undefined);
    this.#details = { message: text, name: `${isDictionary ? options.name : options}` };
  }

  static #of(exception: unknown): { name: string; message: string } {
    if (typeof exception === 'object' && exception !== null && #details in exception) return exception.#details;
    throw invalidThis('DOMException');
  }

  override get name(): string {
    return DOMException.#of(this).name;
  }

  override get message(): string {
    return DOMException.#of(this).message;
  }

  get code(): number {
    const { name } = DOMException.#of(this);
    return LEGACY.findIndex((entry) => entry[1] === name) + 1;
  }
}

function toAmount(value: unknown, name: string): number | null {
  if (value === undefined) return null;
  const amount = +(value as number);
  if (!Number.isFinite(amount))
    throw new TypeError(`Cannot convert options.${name} to a double: the value is ${amount}`);
  if (amount < 0) throw new RangeError(`options.${name} must not be negative`);
  return amount;
}

export class QuotaExceededError extends DOMException {
  #quota: number | null;
  #requested: number | null;

  constructor(message: unknown = '', options?: { quota?: number; requested?: number }) {
    super(message, 'QuotaExceededError');
    this.#quota = toAmount(options?.quota, 'quota');
    this.#requested = toAmount(options?.requested, 'requested');
    if ((this.#requested ?? Infinity) < (this.#quota ?? 0)) {
      throw new RangeError('options.requested must not be less than options.quota');
    }
  }

  get quota(): number | null {
    return this.#quota;
  }

  get requested(): number | null {
    return this.#requested;
  }
}

type Packed = [message: string, name: string, stack?: string, amounts?: { quota?: number; requested?: number }];

export function reviveException(packed: Packed | object): object {
  if (!Array.isArray(packed)) return packed;
  const [message, name, stack, amounts] = packed as Packed;
  return Object.assign(amounts ? new QuotaExceededError(message, amounts) : new DOMException(message, name), { stack });
}

defineCloning(DOMException, {
  revive: ['whatwg/dom-exception', 'reviveException'],
  clone(exception): Packed | object {
    // An object that only borrows the prototype is cloned as any other.
    if (!isNativeError(exception as object)) return { ...exception };
    const { quota, requested } = exception as QuotaExceededError;
    const amounts =
      exception instanceof QuotaExceededError
        ? { quota: quota ?? undefined, requested: requested ?? undefined }
        : undefined;
    return [exception.message, exception.name, exception.stack, amounts];
  },
});
defineInterface(DOMException);
defineInterface(QuotaExceededError);
for (const holder of [DOMException, DOMException.prototype]) {
  defineConstants(holder, Object.fromEntries(LEGACY.map(([constant], index) => [constant, index + 1])));
}
