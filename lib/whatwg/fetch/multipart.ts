// FormData as a body, in both directions.

import { Buffer } from '../../internal/buffer/buffer.ts';
import defer * as random from '../../internal/crypto/random.ts';
import { parseForm } from '../../internal/url/form.ts';
import type { MIMEType } from '../../internal/util/mime.ts';
import { Blob, File } from '../blob.ts';
import { decodeText } from '../blob/content.ts';
import { FormData } from './form-data.ts';

const CRLF = '\r\n';
/** Neighbouring text fields are encoded together, in runs of about this length. */
const LONGEST_RUN = 64 * 1024;
const withCrlf = (text: string) => (/[\r\n]/.test(text) ? text.replaceAll(/\r\n|\r|\n/g, CRLF) : text);
const quote = (text: string) => `"${/[\r\n"]/.test(text) ? text.replaceAll(/[\r\n"]/g, encodeURIComponent) : text}"`;
const unquote = (text: string) => (text.includes('%') ? text.replaceAll(/%0A|%0D|%22/gi, decodeURIComponent) : text);
/** The head of a text field, as every browser writes it. */
const USUAL_HEAD = /^\r\nContent-Disposition: form-data; name="([^"\r\n]*)"$/;

/** The blob's type, which a Blob would put in lower case, is returned beside it. */
export function encodeForm(form: Iterable<[string, string | File]>): [Blob, string] {
  // Unguessable, so that no value can hold it.
  const boundary = `----formdata-${random.randomUUID()}`;
  const parts: unknown[] = [];
  let text = '';
  for (const [name, value] of form) {
    const head = `--${boundary}${CRLF}Content-Disposition: form-data; name=${quote(withCrlf(name))}`;
    if (typeof value === 'string') {
      text += head + CRLF + CRLF + withCrlf(value) + CRLF;
      if (text.length < LONGEST_RUN) continue;
      parts.push(text);
      text = '';
    } else {
      const type = value.type || 'application/octet-stream';
      parts.push(`${text}${head}; filename=${quote(value.name)}${CRLF}Content-Type: ${type}${CRLF}${CRLF}`, value);
      text = CRLF;
    }
  }
  parts.push(`${text}--${boundary}--${CRLF}`);
  return [new Blob(parts), `multipart/form-data; boundary=${boundary}`];
}

/** The `; name=value` parameters of a header, by lower-case name. */
function parametersOf(header: string): Map<string, string> {
  const parameters = new Map<string, string>();
  for (const [, name, quoted, bare] of header.matchAll(/;[ \t]*([^\s=;]+)=(?:"([^"]*)"|([^;]*))/g)) {
    if (!parameters.has(name.toLowerCase())) parameters.set(name.toLowerCase(), quoted ?? bare.trim());
  }
  return parameters;
}

function malformed(why: string): TypeError {
  return new TypeError('Failed to parse body as FormData.', { cause: new TypeError(why) });
}

function filenameOf(parameters: Map<string, string>): string | undefined {
  const extended = /^utf-8'[^']*'(.*)$/i.exec(parameters.get('filename*') ?? '')?.[1];
  const plain = parameters.get('filename');
  try {
    return extended === undefined ? plain && unquote(plain) : decodeURIComponent(extended);
  } catch {
    throw malformed('invalid filename* parameter');
  }
}

function addPart(form: FormData, part: Buffer): void {
  const headEnd = part.indexOf(CRLF + CRLF);
  if (headEnd < 0) throw malformed('expected an empty line after the headers of a part');
  const head = part.toString('utf8', 0, headEnd);
  const usual = USUAL_HEAD.exec(head);
  if (usual) return form.append(unquote(usual[1]), part.toString('utf8', headEnd + 4));
  const headers = new Map<string, string>();
  for (const line of head.split(CRLF)) {
    const colon = line.indexOf(':');
    if (colon > 0) headers.set(line.slice(0, colon).trim().toLowerCase(), line.slice(colon + 1).trim());
  }
  const parameters = parametersOf(headers.get('content-disposition') ?? '');
  const name = parameters.get('name');
  if (name === undefined) throw malformed('a part has no name');
  let content = part.subarray(headEnd + 4) as Buffer;
  if (headers.get('content-transfer-encoding')?.toLowerCase() === 'base64')
    content = Buffer.from(content.toString('latin1'), 'base64');
  const filename = filenameOf(parameters);
  const type = headers.get('content-type') ?? 'text/plain';
  form.append(unquote(name), filename === undefined ? content.toString() : new File([content], filename, { type }));
}

function addParts(form: FormData, bytes: Buffer, boundary: string | null): void {
  if (!boundary) throw malformed('missing boundary in content-type header');
  const delimiter = Buffer.from(`${CRLF}--${boundary}`, 'latin1');
  const first = bytes.indexOf(delimiter.subarray(2));
  if (first < 0) throw malformed('no boundary found in multipart body');
  for (let at = first + delimiter.length - 2; bytes.toString('latin1', at, at + 2) !== '--';) {
    const end = bytes.indexOf(delimiter, at);
    if (end < 0) throw malformed('expected boundary after body');
    addPart(form, bytes.subarray(at, end) as Buffer);
    at = end + delimiter.length;
  }
}

export function decodeForm(chunks: Uint8Array[], type: MIMEType | undefined): FormData {
  const form = new FormData();

  if (type?.essence === 'multipart/form-data') {
    addParts(form, Buffer.concat(chunks), type.params.get('boundary'));
  } else if (type?.essence === 'application/x-www-form-urlencoded') {
    const fields = parseForm(decodeText(chunks));
    for (let i = 0; i < fields.length; i += 2) form.append(fields[i], fields[i + 1]);
  } else {
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  }
  return form;
}
