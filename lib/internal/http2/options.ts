// The options of a session.

import { validateArray, validateBoolean, validateUint32 } from '../validators.ts';
import { checkOptional } from './arguments.ts';
import { tooManyCustomSettings } from './errors.ts';
import { MOST_CUSTOM_SETTINGS, type Settings, checkRange } from './settings.ts';

export interface SessionOptions {
  settings?: Settings;
  remoteCustomSettings?: number[];
  origins?: unknown[];
  maxSessionMemory?: number;
  maxHeaderListPairs?: number;
  maxSessionInvalidFrames?: number;
  maxSessionRejectedStreams?: number;
  paddingStrategy?: number;
  maxDeflateDynamicTableSize?: number;
  maxReservedRemoteStreams?: number;
  maxSendHeaderBlockLength?: number;
  peerMaxConcurrentStreams?: number;
  maxSettings?: number;
  streamResetBurst?: number;
  streamResetRate?: number;
  maxOutstandingPings?: number;
  maxOutstandingSettings?: number;
  maxOriginSetSize?: number;
  strictFieldWhitespaceValidation?: boolean;
  strictSingleValueFields?: boolean;
}

/** Checks `given`, and copies it. */
export function copyOptions<Options extends SessionOptions>(given: Options | undefined): Options {
  checkOptional(given, 'options');
  const options = { ...given } as Options;
  const { settings, remoteCustomSettings: ids, strictSingleValueFields } = options;
  checkOptional(settings, 'options.settings');
  options.settings = { ...settings };
  if (ids !== undefined) {
    validateArray(ids, 'options.remoteCustomSettings');
    if (ids.length > MOST_CUSTOM_SETTINGS) throw tooManyCustomSettings();
    for (const id of ids) checkRange('remoteCustomSettings:id', id, 0, 0xffff);
  }
  for (const name of ['maxSessionInvalidFrames', 'maxSessionRejectedStreams'] as const) {
    if (options[name] !== undefined) validateUint32(options[name], `options.${name}`);
  }
  if (strictSingleValueFields !== undefined)
    validateBoolean(strictSingleValueFields, 'options.strictSingleValueFields');
  return options;
}

/** In the order that `open` takes them. */
export function nativeOptions(options: SessionOptions, isServer: boolean): Float64Array {
  const read = (name: keyof SessionOptions, fallback: number, least = 0) => {
    const value = options[name];
    return Math.max(typeof value === 'number' ? value : fallback, least);
  };
  return Float64Array.of(
    read('maxSessionMemory', 10, 1) * 1e6,
    // A request needs four pseudo-headers.
    read('maxHeaderListPairs', 128, isServer ? 4 : 1),
    read('maxSessionInvalidFrames', 1000),
    read('maxSessionRejectedStreams', 100),
    read('paddingStrategy', 0),
    read('maxDeflateDynamicTableSize', 4096),
    read('maxReservedRemoteStreams', 200),
    read('maxSendHeaderBlockLength', 64 * 1024),
    read('peerMaxConcurrentStreams', 100),
    read('maxSettings', 32),
    read('streamResetBurst', 1000, 1),
    read('streamResetRate', 33, 1),
    Number(options.strictFieldWhitespaceValidation === false),
  );
}
