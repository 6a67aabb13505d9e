// FormData as a body, in both directions.

import * as native from 'binding:web';
import { Buffer } from '../../internal/buffer/buffer.ts';
import { asBuffer } from '../../internal/buffer/memory.ts';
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

function malformed(why: string): TypeError {
  return new TypeError('Failed to parse body as FormData.', { cause: new TypeError(why) });
}

function addParts(form: FormData, bytes: Buffer, boundary: string | null): void {
  if (!boundary) throw malformed('missing boundary in content-type header');
  const [refusal, parts] = native.splitFormData(bytes, Buffer.from(boundary, 'latin1'));
  if (refusal !== undefined) throw malformed(refusal[2]);
  for (const [name, fileName, type = 'text/plain', isBase64, start, end] of parts) {
    const decoded = isBase64 ? Buffer.from(bytes.toString('latin1', start, end), 'base64') : undefined;
    if (fileName === undefined) form.append(name, decoded?.toString() ?? bytes.toString('utf8', start, end));
    else form.append(name, new File([decoded ?? bytes.subarray(start, end)], fileName, { type }));
  }
}

export function decodeForm(chunks: Uint8Array[], type: MIMEType | undefined): FormData {
  const form = new FormData();

  if (type?.essence === 'multipart/form-data') {
    addParts(form, chunks.length === 1 ? asBuffer(chunks[0]) : Buffer.concat(chunks), type.params.get('boundary'));
  } else if (type?.essence === 'application/x-www-form-urlencoded') {
    const fields = parseForm(decodeText(chunks));
    for (let i = 0; i < fields.length; i += 2) form.append(fields[i], fields[i + 1]);
  } else {
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  }
  return form;
}
