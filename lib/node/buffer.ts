import { Buffer, kMaxLength, kStringMaxLength } from '../internal/buffer/buffer.ts';
import { inspectLimit } from '../internal/buffer/methods.ts';
import { isAscii, isLatin1, isUtf8, transcode } from '../internal/buffer/text.ts';
import { defineLazy } from '../internal/lazy.ts';
import { validateNumber } from '../internal/validators.ts';
import { atob, btoa } from '../whatwg/base64.ts';
import defer * as blobs from '../whatwg/blob.ts';

const buffer = {
  Buffer,
  transcode,
  isUtf8,
  isAscii,
  isLatin1,
  kMaxLength,
  kStringMaxLength,
  btoa,
  atob,
  constants: Object.freeze({ MAX_LENGTH: kMaxLength, MAX_STRING_LENGTH: kStringMaxLength }),
  get INSPECT_MAX_BYTES(): number {
    return inspectLimit.bytes;
  },
  set INSPECT_MAX_BYTES(count: number) {
    validateNumber(count, 'INSPECT_MAX_BYTES', 0);
    inspectLimit.bytes = count;
  },
};

for (const name of ['Blob', 'resolveObjectURL', 'File'] as const) defineLazy(buffer, name, () => blobs[name]);

export default buffer;
