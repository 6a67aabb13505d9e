// v8.Serializer and v8.Deserializer. The bytes are the same as Node's, since programs store them.

import * as native from 'binding:serialize';
import { Buffer, FastBuffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import { methodNotImplemented, needsNew, wrongType } from '../errors/common.ts';
import defer * as inspection from '../inspect/inspect.ts';
import { isAnyArrayBuffer, isArrayBuffer, typedArrayName } from '../util/types.ts';

type ViewClass = {
  new (buffer: ArrayBuffer, offset: number, length: number): ArrayBufferView;
  name: string;
  BYTES_PER_ELEMENT?: number;
};

/** A view's position here is its tag in the bytes. */
const VIEWS: ViewClass[] = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  DataView,
  FastBuffer,
  BigInt64Array,
  BigUint64Array,
  Float16Array,
];
const BUFFER_TAG = VIEWS.indexOf(FastBuffer);

const kWriter = Symbol('writer');
const kViewsAreHosts = Symbol('viewsAreHosts');
const kReader = Symbol('reader');
const kShared = Symbol('shared');

const writerOf = (serializer: SerializerMembers) => (serializer[kWriter] ??= native.createWriter());

class SerializerMembers {
  declare [kWriter]: native.Writer | undefined;
  declare [kViewsAreHosts]: boolean;
  declare _getDataCloneError: (message: string) => Error;

  writeHeader(): void {
    native.writeHeader(writerOf(this));
  }

  writeValue(value: unknown): boolean {
    return native.writeValue(writerOf(this), this, value, this[kViewsAreHosts]);
  }

  releaseBuffer(): Buffer {
    const bytes = native.finishWriting(writerOf(this));
    this[kWriter] = undefined;
    return new FastBuffer(bytes);
  }

  transferArrayBuffer(id: number, buffer: ArrayBuffer): void {
    const index = id >>> 0;
    if (!isArrayBuffer(buffer)) throw wrongType('arrayBuffer must be an ArrayBuffer');
    native.transferBuffer(writerOf(this), index, buffer);
  }

  writeUint32(value: number): void {
    native.writeUint32(writerOf(this), value >>> 0);
  }

  writeUint64(high: number, low: number): void {
    native.writeUint64(writerOf(this), high >>> 0, low >>> 0);
  }

  writeDouble(value: number): void {
    native.writeDouble(writerOf(this), +value);
  }

  writeRawBytes(source: ArrayBufferView): void {
    if (!ArrayBuffer.isView(source)) throw wrongType('source must be a TypedArray or a DataView');
    native.writeRawBytes(writerOf(this), source);
  }

  _setTreatArrayBufferViewsAsHostObjects(flag: boolean): void {
    this[kViewsAreHosts] = Boolean(flag);
  }

  _writeHostObject(object: object): void {
    throw this._getDataCloneError(`#<${object.constructor?.name ?? 'Object'}> could not be cloned.`);
  }
}

SerializerMembers.prototype._getDataCloneError = Error;

export type Serializer = SerializerMembers;
export const Serializer = callable(SerializerMembers, function Serializer(this: Serializer) {
  if (new.target === undefined) throw needsNew("Class constructor Serializer cannot be invoked without 'new'");
  this[kWriter] = undefined;
  this[kViewsAreHosts] = false;
});

class DeserializerMembers {
  declare buffer: ArrayBufferView;
  declare [kReader]: native.Reader;
  declare [kShared]: Map<number, ArrayBufferLike> | undefined;

  readHeader(): boolean {
    return native.readHeader(this[kReader]);
  }

  readValue(): unknown {
    return native.readValue(this[kReader], this);
  }

  getWireFormatVersion(): number {
    return native.wireFormatVersion(this[kReader]);
  }

  transferArrayBuffer(id: number, buffer: ArrayBufferLike): void {
    const index = id >>> 0;
    if (!isAnyArrayBuffer(buffer)) throw wrongType('arrayBuffer must be an ArrayBuffer or SharedArrayBuffer');
    if (isArrayBuffer(buffer)) native.receiveBuffer(this[kReader], index, buffer);
    else (this[kShared] ??= new Map()).set(index, buffer);
  }

  readUint32(): number {
    return native.readUint32(this[kReader]);
  }

  readUint64(): [high: number, low: number] {
    return native.readUint64(this[kReader]);
  }

  readDouble(): number {
    return native.readDouble(this[kReader]);
  }

  readRawBytes(length: number): Buffer {
    const start = this.buffer.byteOffset + this._readRawBytes(length);
    return new FastBuffer(this.buffer.buffer as ArrayBuffer, start, length);
  }

  _readRawBytes(length: number): number {
    return native.readRawBytes(this[kReader], +length);
  }

  _readHostObject(): object {
    throw methodNotImplemented('_readHostObject()');
  }

  _getSharedArrayBuffer(id: number): ArrayBufferLike | undefined {
    return this[kShared]?.get(id);
  }
}

export type Deserializer = DeserializerMembers;
export const Deserializer = callable(
  DeserializerMembers,
  function Deserializer(this: Deserializer, buffer: ArrayBufferView) {
    if (new.target === undefined) throw needsNew("Class constructor Deserializer cannot be invoked without 'new'");
    if (!ArrayBuffer.isView(buffer)) throw wrongType('buffer must be a TypedArray or a DataView');
    this.buffer = buffer;
    this[kReader] = native.createReader(buffer);
    this[kShared] = undefined;
  },
);

/** Writes only the part of its buffer that a view covers. */
export class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  override _writeHostObject(view: object): void {
    if (!ArrayBuffer.isView(view))
      throw this._getDataCloneError(`Unserializable host object: ${inspection.inspect(view)}`);
    const name = typedArrayName(view) ?? 'DataView';
    this.writeUint32(view.constructor === Buffer ? BUFFER_TAG : VIEWS.findIndex((View) => View.name === name));
    this.writeUint32(view.byteLength);
    this.writeRawBytes(view);
  }
}

export class DefaultDeserializer extends Deserializer {
  override _readHostObject(): object {
    const View = VIEWS[this.readUint32()];
    if (View === undefined) throw new Error('Unable to deserialize cloned data.');
    const bytes = this.readRawBytes(this.readUint32());
    const width = View.BYTES_PER_ELEMENT ?? 1;
    const { buffer, byteOffset } = bytes.byteOffset % width === 0 ? bytes : new Uint8Array(bytes);
    return new View(buffer as ArrayBuffer, byteOffset, bytes.length / width);
  }
}

export function serialize(value: unknown): Buffer {
  return serializeWith(DefaultSerializer, value);
}

/** For a class that differs from the default only in how it writes host objects. */
export function serializeWith(Class: typeof DefaultSerializer, value: unknown): Buffer {
  const plain = native.writePlain(value);
  if (plain !== undefined) return new FastBuffer(plain);
  const serializer = new Class();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

export function deserialize(buffer: ArrayBufferView): unknown {
  return deserializeWith(DefaultDeserializer, buffer);
}

/** For a class that differs from the default only in how it reads host objects. */
export function deserializeWith(Class: typeof DefaultDeserializer, buffer: ArrayBufferView): unknown {
  const plain = ArrayBuffer.isView(buffer) ? native.readPlain(buffer) : undefined;
  if (plain !== undefined) return plain;
  const deserializer = new Class(buffer);
  try {
    deserializer.readHeader();
    return deserializer.readValue();
  } finally {
    native.finishReading(deserializer[kReader]);
  }
}
