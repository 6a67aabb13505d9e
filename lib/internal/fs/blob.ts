// fs.openAsBlob: a Blob that reads its file on demand, for as long as the file stays unchanged.

import * as native from 'binding:fs';
import { type Blob, lazyBlob } from '../../whatwg/blob.ts';
import { DOMException } from '../../whatwg/dom-exception.ts';
import { resolve } from '../path/posix.ts';
import { validateObject, validateString } from '../validators.ts';
import { toOptions, toPath } from './arguments.ts';
import { promised } from './forms.ts';
import { fstat, stat } from './status-operations.ts';
import { type Steps, drive, step } from './steps.ts';
import { withFile } from './whole-file.ts';

export function openAsBlob(file: unknown, options: unknown = {}): Blob {
  validateObject(options, 'options');
  const type = (options as { type?: unknown }).type || '';
  validateString(type, 'options.type');
  const given = toPath(file);
  const original = stat(undefined, given);
  const path = typeof given === 'string' ? resolve(given) : given;

  function* readRange(fd: number, start: number, end: number): Steps<Uint8Array> {
    const bytes = new Uint8Array(end - start);
    let filled = 0;
    for (let count = -1; count !== 0 && filled < bytes.length; filled += count) {
      count = yield* step(native.read, fd, bytes, filled, bytes.length - filled, start + filled);
    }
    const { size, mtimeMs } = yield* step(fstat, fd);
    if (filled < bytes.length || size !== original.size || mtimeMs !== original.mtimeMs)
      throw new Error('The file has changed');
    return bytes;
  }

  const read = (start: number, end: number) =>
    promised(
      drive<Uint8Array>,
      withFile(path, 0, 0, toOptions(undefined), (fd) => readRange(fd, start, end)),
    ).catch((cause) => {
      throw new DOMException('The blob could not be read', { name: 'NotReadableError', cause });
    });
  return lazyBlob(Number(original.size), read, type);
}
