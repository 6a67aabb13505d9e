// `node:tls` as an object, which starts with the members that scripts change and the library then obeys.

import { defineLazy } from '../lazy.ts';
import { getOption } from '../options.ts';
import { CORE_CIPHERS } from './ciphers.ts';
import type { SecureContext, SecureContextOptions } from './context.ts';
import { checkServerIdentity } from './identity.ts';

export const settings = {
  CLIENT_RENEG_LIMIT: 3,
  CLIENT_RENEG_WINDOW: 600,
  DEFAULT_ECDH_CURVE: 'auto',
  checkServerIdentity,
} as {
  CLIENT_RENEG_LIMIT: number;
  /** In seconds. */
  CLIENT_RENEG_WINDOW: number;
  DEFAULT_ECDH_CURVE: string;
  DEFAULT_CIPHERS: string;
  DEFAULT_MIN_VERSION: string;
  DEFAULT_MAX_VERSION: string;
  checkServerIdentity: typeof checkServerIdentity;
  createSecureContext(options?: SecureContextOptions | null): SecureContext;
};

/** The first of `versions` that the command line asks for. */
function flaggedVersion(bound: string, versions: string[], otherwise: string): string {
  return `TLSv${versions.find((version) => getOption(`--tls-${bound}-v${version}`)) ?? otherwise}`.replace('.0', '');
}

defineLazy(settings, 'DEFAULT_CIPHERS', () => getOption('--tls-cipher-list') || CORE_CIPHERS);
defineLazy(settings, 'DEFAULT_MIN_VERSION', () => flaggedVersion('min', ['1.0', '1.1', '1.2', '1.3'], '1.2'));
defineLazy(settings, 'DEFAULT_MAX_VERSION', () => flaggedVersion('max', ['1.3', '1.2'], '1.3'));
