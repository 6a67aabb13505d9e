import * as native from 'binding:crypto';
import { invalidArgType } from '../errors/common.ts';
import { validateObject } from '../validators.ts';
import { isBytes, toBytes, viewOf } from './bytes.ts';
import { pairMaterial } from './key-details.ts';
import { toKeyObject } from './key-object.ts';
import { wrapCertificate } from './x509.ts';

export function parsePKCS12(bundle: unknown, options: { passphrase?: unknown } = {}): object {
  if (!isBytes(bundle)) throw invalidArgType('bundle', ['ArrayBuffer', 'TypedArray', 'DataView', 'Buffer'], bundle);
  validateObject(options, 'options');
  const { passphrase = '' } = options;
  const text =
    typeof passphrase === 'string' ? passphrase : viewOf(toBytes(passphrase, 'options.passphrase')).toString();
  const [key, certificate, others] = native.parseBundle(bundle, text);
  return {
    privateKey: key ? toKeyObject(pairMaterial('private', key)) : null,
    certificate: certificate ? wrapCertificate(certificate) : null,
    additionalCertificates: others.map((other) => wrapCertificate(other)),
  };
}
