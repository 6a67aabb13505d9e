// SETTINGS: users' objects, and the packed form of the frame.

import { Buffer } from '../buffer/buffer.ts';
import { asBuffer } from '../buffer/memory.ts';
import { invalidArgType } from '../errors/common.ts';
import { emitWarning } from '../process/warnings.ts';
import { checkOptional } from './arguments.ts';
import { SETTINGS } from './constants.ts';
import { packedLength, settingOfWrongType, settingOutOfRange, tooManyCustomSettings } from './errors.ts';

type Name = keyof typeof SETTINGS;
export type CustomSettings = Record<string, number>;
export type Settings = { [name in Name | 'maxHeaderSize']?: number | boolean } & { customSettings?: CustomSettings };

export const MOST_CUSTOM_SETTINGS = 10;
const NAMES = Object.keys(SETTINGS) as Name[];
const NAME_OF_ID = new Map(NAMES.map((name) => [SETTINGS[name][0], name]));
const RANGES: Partial<Record<string, [number, number]>> = {
  initialWindowSize: [0, 2 ** 31 - 1],
  maxFrameSize: [2 ** 14, 2 ** 24 - 1],
};

const isSwitch = (name: string) => name.startsWith('enable');

export function checkRange(name: string, value: unknown, min = 0, max = 2 ** 32 - 1): void {
  if (typeof value === 'number' && value >= min && value <= max) return;
  throw Object.assign(settingOutOfRange(name, value), { actual: value, min, max });
}

export function checkSettings(settings: Settings | undefined): void {
  checkOptional(settings, 'settings');
  if (settings === undefined) return;
  checkOptional(settings.customSettings, 'customSettings', 'Number');
  const custom = Object.entries(settings.customSettings ?? {});
  if (custom.length > MOST_CUSTOM_SETTINGS) throw tooManyCustomSettings();
  for (const [id, value] of custom) {
    checkRange('customSettings:id', Number(id), 0, 0xffff);
    checkRange('customSettings:value', value);
  }
  for (const name of [...NAMES, 'maxHeaderSize'] as const) {
    const value = settings[name];
    if (value === undefined) continue;
    if (!isSwitch(name)) checkRange(name, value, ...(RANGES[name] ?? []));
    else if (typeof value !== 'boolean') throw Object.assign(settingOfWrongType(name, value), { actual: value });
  }
}

export function packSettings(settings: Settings = {}): Buffer {
  checkSettings(settings);
  const { maxHeaderSize, maxHeaderListSize, customSettings = {} } = settings;
  if (maxHeaderSize !== undefined && maxHeaderListSize !== undefined && maxHeaderSize !== maxHeaderListSize) {
    emitWarning('settings.maxHeaderSize overwrite settings.maxHeaderListSize');
  }
  const entries = new Map<number, number>();
  for (const name of NAMES) {
    const value = name === 'maxHeaderListSize' ? (maxHeaderSize ?? maxHeaderListSize) : settings[name];
    if (value !== undefined) entries.set(SETTINGS[name][0], Number(value));
  }
  for (const [id, value] of Object.entries(customSettings)) entries.set(Number(id), value);
  const packed = Buffer.alloc(entries.size * 6);
  let at = 0;
  for (const [id, value] of entries) at = packed.writeUInt32BE(value, packed.writeUInt16BE(id, at));
  return packed;
}

function assign(settings: Settings, id: number, value: number): void {
  const name = NAME_OF_ID.get(id);
  if (name === undefined) (settings.customSettings ??= {})[id] = value;
  else settings[name] = isSwitch(name) ? value !== 0 : value;
  if (name === 'maxHeaderListSize') settings.maxHeaderSize = value;
}

export function unpackSettings(packed: unknown, options: { validate?: boolean } | null = {}): Settings {
  if (!ArrayBuffer.isView(packed) || !('length' in packed))
    throw invalidArgType('buf', ['Buffer', 'TypedArray'], packed);
  // Each element stands for one byte.
  const bytes = packed instanceof Uint8Array ? asBuffer(packed) : Buffer.from(packed as Uint8Array);
  if (bytes.length % 6 !== 0) throw packedLength();
  const settings: Settings = {};
  for (let at = 0; at < bytes.length; at += 6) assign(settings, bytes.readUInt16BE(at), bytes.readUInt32BE(at + 2));
  if (options?.validate) checkSettings(settings);
  return settings;
}

/** `values` are in the order of their ids. */
export function settingsFrom(values: number[], custom?: CustomSettings): Settings {
  const settings: Settings = {};
  for (const [index, name] of NAMES.entries()) assign(settings, SETTINGS[name][0], values[index]);
  if (custom !== undefined && Object.keys(custom).length > 0) settings.customSettings = { ...custom };
  return settings;
}

export function defaultSettings(): Settings {
  return Object.assign(Object.create(null), settingsFrom(NAMES.map((name) => SETTINGS[name][1])));
}
