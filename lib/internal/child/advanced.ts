// The `advanced` serialization: V8's, with a tag before each host object as Node writes it.

import v8 from '../../node/v8.ts';

const VIEW = 0;
const PLAIN_FIELDS = 1;

class Writer extends v8.DefaultSerializer {
  override _writeHostObject(object: object): void {
    const isView = ArrayBuffer.isView(object);
    this.writeUint32(isView ? VIEW : PLAIN_FIELDS);
    if (isView) super._writeHostObject(object);
    else this.writeValue({ ...object });
  }
}

class Reader extends v8.DefaultDeserializer {
  override _readHostObject(): object {
    return this.readUint32() === VIEW ? super._readHostObject() : (this.readValue() as object);
  }
}

export function serialize(message: unknown): Uint8Array {
  const writer = new Writer();
  writer.writeHeader();
  writer.writeValue(message);
  return writer.releaseBuffer();
}

export function deserialize(bytes: ArrayBuffer): unknown {
  const reader = new Reader(new Uint8Array(bytes));
  reader.readHeader();
  return reader.readValue();
}
