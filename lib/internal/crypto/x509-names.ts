// The names in a certificate, as text. Whatever could pass for a separator is quoted, so no name can pose as two.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { childrenOf, type Element, identifierOf, readSequence } from './der.ts';

/** Flags of `X509_NAME_print_ex`: escapes, UTF-8 and short field names; a line each, or as RFC 2253 has it. */
const ONE_PER_LINE = 0x1 | 0x2 | 0x10 | (4 << 16);
const RFC_2253 = 0x1 | 0x10 | 0x100 | 0x200 | (1 << 16) | (1 << 20) | (1 << 24);

export const nameAsLines = (name: Element) => native.printName(name.whole, ONE_PER_LINE) || undefined;

export type Grouped = Record<string, string | string[]>;

/** A field that comes twice becomes an array. */
export function nameAsObject(name: Element): Grouped {
  const fields: Grouped = Object.create(null);
  const values = native.nameValues(name.whole);
  for (const [index, attribute] of childrenOf(name).flatMap(childrenOf).entries()) {
    const field = identifierOf(childrenOf(attribute)[0]).short;
    const value = values[index] ?? '';
    fields[field] = field in fields ? [fields[field], value].flat() : value;
  }
  return fields;
}

function quoted(text: string, isUnicode = false, prefix = ''): string {
  const unsafe = isUnicode ? /[\0-\x1f",\\\x7f]/g : /[^ -~]|[",\\]/g;
  if (text.search(unsafe) < 0 && !text.includes("'")) return prefix + text;
  const escape = (character: string) =>
    character === '"' || character === '\\'
      ? `\\${character}`
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `"${prefix}${text.replace(unsafe, escape)}"`;
}

const [UTF8_STRING, IA5_STRING] = [0x0c, 0x16];
const OTHER_NAMES: Record<string, [label: string, tag: number] | undefined> = {
  '1.3.6.1.5.5.7.8.5': ['XmppAddr', UTF8_STRING],
  '1.3.6.1.5.5.7.8.7': ['SRVName', IA5_STRING],
  '1.3.6.1.5.5.7.8.8': ['NAIRealm', UTF8_STRING],
  '1.3.6.1.5.5.7.8.9': ['SmtpUTF8Mailbox', UTF8_STRING],
  '1.3.6.1.4.1.311.20.2.3': ['UPN', UTF8_STRING],
};

function otherName(name: Element): string {
  const [kind, wrapper] = childrenOf(name);
  const [label, tag] = OTHER_NAMES[identifierOf(kind).dotted] ?? [];
  const [value] = childrenOf(wrapper);
  if (value.tag !== tag) return '<unsupported>';
  return quoted(value.body.toString(tag === UTF8_STRING ? 'utf8' : 'latin1'), tag === UTF8_STRING, `${label}:`);
}

function address(bytes: Buffer): string {
  if (bytes.length === 4) return bytes.join('.');
  if (bytes.length !== 16) return `<invalid length=${bytes.length}>`;
  return Array.from({ length: 8 }, (_, index) =>
    bytes
      .readUInt16BE(index * 2)
      .toString(16)
      .toUpperCase(),
  ).join(':');
}

/** A GeneralName of RFC 5280. */
function generalName(name: Element): string {
  const { tag, body, whole } = name;
  switch (tag & 0x1f) {
    case 0:
      return `othername:${otherName(name)}`;
    case 1:
      return `email:${quoted(body.latin1Slice())}`;
    case 2:
      return `DNS:${quoted(body.latin1Slice())}`;
    case 3:
      return 'X400Name:<unsupported>';
    case 4:
      return `DirName:${quoted(native.printName(body, RFC_2253), true)}`;
    case 6:
      return `URI:${quoted(body.latin1Slice())}`;
    case 7:
      return `IP Address:${address(body)}`;
    case 8:
      return `Registered ID:${native.describeIdentifier(Uint8Array.from(whole).fill(6, 0, 1))[0]}`;
    default:
      return 'EdiPartyName:<unsupported>';
  }
}

export const alternativeNames = (extension: Buffer) => readSequence(extension).map(generalName).join(', ');

/** Lines such as `OCSP - URI:http://example.com/`. */
export function accessDescriptions(extension: Buffer): string[] {
  return readSequence(extension)
    .map(childrenOf)
    .map(([method, place]) => `${identifierOf(method).long} - ${generalName(place)}`);
}

export function accessAsObject(lines: string[]): Record<string, string[]> {
  const places: Record<string, string[]> = Object.create(null);
  for (const line of lines) {
    const value = line.slice(line.indexOf(':') + 1);
    (places[line.slice(0, line.indexOf(':'))] ??= []).push(value[0] === '"' ? JSON.parse(value) : value);
  }
  return places;
}
