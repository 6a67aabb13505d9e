// Heap snapshots, in the JSON that browsers' developer tools read.

import * as native from 'binding:heap';
import defer * as fs from '../../node/fs.ts';
import { FastBuffer } from '../buffer/buffer.ts';
import { getOption } from '../options.ts';
import { join } from '../path/posix.ts';
import { diagnosticFileName } from '../process/diagnostic-files.ts';
import { Readable } from '../stream/readable.ts';
import { validateObject } from '../validators.ts';

export function streamSnapshot(json: ArrayBuffer): Readable {
  const stream = new Readable({ read() {} });
  stream.push(new FastBuffer(json));
  stream.push(null);
  return stream;
}

export function getHeapSnapshot(options: object = {}): Readable {
  validateObject(options, 'options');
  return streamSnapshot(native.heapSnapshot());
}

const defaultName = () => join(getOption('--diagnostic-dir'), diagnosticFileName('Heap', 'heapsnapshot'));

export function writeHeapSnapshot(filename: string = defaultName(), options: object = {}): string {
  validateObject(options, 'options');
  // It holds every secret of the program.
  const fd = fs.default.openSync(filename, 'w', 0o600);
  try {
    fs.default.writeFileSync(fd, new Uint8Array(native.heapSnapshot()));
  } finally {
    fs.default.closeSync(fd);
  }
  return filename;
}
