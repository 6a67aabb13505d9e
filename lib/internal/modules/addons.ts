// `process.dlopen`: native addons, through Node-API.

import { dlopen as modes } from 'binding:constants';
import { pathToUrl } from 'binding:modules';
import * as native from 'binding:napi';
import { FastBuffer } from '../buffer/buffer.ts';
import { defineError } from '../errors/coded.ts';
import { invalidArgType, missingArgs } from '../errors/common.ts';
import { reportUncaught } from '../loop/uncaught.ts';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';

const addonsDisabled = defineError(
  Error,
  'ERR_DLOPEN_DISABLED',
  'Cannot load native addon because loading addons is disabled.',
);

let isConnected = false;

function connect(): void {
  const [major, minor, patch] = process.version.slice(1).split('.').map(Number);
  native.connect(
    reportUncaught,
    (memory, offset, length) => new FastBuffer(memory, offset, length),
    major,
    minor,
    patch,
  );
  isConnected = true;
}

export function dlopen(module?: { exports: unknown }, filename?: unknown, flags: unknown = modes.RTLD_LAZY): void {
  if (!getOption('--addons')) throw addonsDisabled();
  if (filename === undefined) throw missingArgs('module', 'filename');
  if (module?.exports == null) throw invalidArgType('module', 'an object with exports', module);
  if (!isConnected) connect();
  const path = `${filename}`;
  const exports = native.load(path, pathToUrl(resolve(path)), Number(flags), Object(module.exports));
  if (exports !== undefined) module.exports = exports;
}
