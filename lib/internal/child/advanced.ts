// The `advanced` serialization: V8's, with a tag before each host object as Node writes it.

import { DefaultDeserializer, DefaultSerializer, deserializeWith, serializeWith } from '../v8/serializers.ts';

const VIEW = 0;
const PLAIN_FIELDS = 1;

class Writer extends DefaultSerializer {
  override _writeHostObject(object: object): void {
    const isView = ArrayBuffer.isView(object);
    this.writeUint32(isView ? VIEW : PLAIN_FIELDS);
    if (isView) super._writeHostObject(object);
    else this.writeValue({ ...object });
  }
}

class Reader extends DefaultDeserializer {
  override _readHostObject(): object {
    return this.readUint32() === VIEW ? super._readHostObject() : (this.readValue() as object);
  }
}

export function serialize(message: unknown): Uint8Array {
  return serializeWith(Writer, message);
}

export function deserialize(bytes: ArrayBuffer): unknown {
  return deserializeWith(Reader, new Uint8Array(bytes));
}
