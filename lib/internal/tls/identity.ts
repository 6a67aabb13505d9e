// Whether a certificate is for the host that was asked for (RFC 6125).

import * as native from 'binding:net';
import { validateString } from '../validators.ts';
import { badAltNames, wrongName } from './errors.ts';

export interface PeerCertificate {
  subject?: { CN?: string | string[] };
  subjectaltname?: string;
  issuerCertificate?: PeerCertificate;
}

function unquote(quoted: string): string {
  try {
    return JSON.parse(quoted) as string;
  } catch {
    throw badAltNames();
  }
}

/** `DNS:a, IP Address:1.2.3.4`. A value that could be mistaken for more than one is a JSON string. */
function splitAltNames(text: string): [kind: string, value: string][] {
  validateString(text, 'cert.subjectaltname');
  const entry = /((?:[^",]|,(?! )|"(?:[^"\\]|\\.)*")*)(?:, |$)/y;
  const names: [string, string][] = [];
  while (entry.lastIndex < text.length) {
    const raw = entry.exec(text)?.[1];
    if (raw === undefined) throw badAltNames();
    const plain = raw.replace(/"(?:[^"\\]|\\.)*"/g, unquote);
    const colon = plain.indexOf(':');
    names.push([plain.slice(0, colon), plain.slice(colon + 1)]);
  }
  return names;
}

/** Only ASCII is folded: the Kelvin sign must not become a `k`. */
function labelsOf(name: string): string[] {
  return name
    .replace(/\.$/, '')
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    .split('.');
}

function matches(host: string[], pattern: string): boolean {
  const [first = '', ...rest] = labelsOf(pattern);
  if (!/^[!-~]+$/.test(pattern) || first === '' || rest.includes('') || host.length !== rest.length + 1) return false;
  if (rest.some((label, index) => label !== host[index + 1])) return false;
  if (!first.includes('*') || first.includes('xn--')) return first === host[0];
  // One wildcard, within the first label, and never straight below a top-level domain.
  const [before = '', after = '', ...more] = first.split('*');
  if (more.length > 0 || rest.length < 2 || host[0] === '') return false;
  return host[0]!.length >= before.length + after.length && host[0]!.startsWith(before) && host[0]!.endsWith(after);
}

function findMismatch(host: string, { subject, subjectaltname: altNames }: PeerCertificate): string | undefined {
  const names = altNames ? splitAltNames(altNames) : [];
  const valuesOf = (wanted: string) => names.filter(([kind]) => kind === wanted).map(([, value]) => value);
  if (native.ipVersion(host) !== 0) {
    const addresses = valuesOf('IP Address').map((address) => native.canonicalIp(address));
    if (addresses.includes(native.canonicalIp(host))) return undefined;
    return `IP: ${host} is not in the cert's list: ${addresses.join(', ')}`;
  }
  const isMatch = (pattern: string) => matches(labelsOf(host), pattern);
  const domains = valuesOf('DNS');
  if (domains.length > 0) {
    return domains.some(isMatch) ? undefined : `Host: ${host}. is not in the cert's altnames: ${altNames}`;
  }
  if (!subject?.CN) return 'Cert does not contain a DNS name';
  return [subject.CN].flat().some(isMatch) ? undefined : `Host: ${host}. is not cert's CN: ${subject.CN}`;
}

export function checkServerIdentity(hostname: unknown, cert: PeerCertificate): Error | undefined {
  const host = `${hostname}`.replace(/\.$/, '');
  const reason = findMismatch(host, cert);
  return reason === undefined ? undefined : Object.assign(wrongName(reason), { reason, host, cert });
}
