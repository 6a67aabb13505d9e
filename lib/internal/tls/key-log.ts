// --tls-keylog.

import defer * as fs from '../../node/fs.ts';
import { getOption } from '../options.ts';
import { emitWarning, warnOnce } from '../process/warnings.ts';

export function wantsKeysLogged(): boolean {
  return Boolean(getOption('--tls-keylog'));
}

export function logKeyToFile(line: Uint8Array): void {
  const danger = 'Using --tls-keylog makes TLS connections insecure by writing secret key material to file';
  warnOnce(`${danger} ${getOption('--tls-keylog')}`);
  try {
    fs.default.appendFileSync(getOption('--tls-keylog') as string, line, { mode: 0o600 });
  } catch (error) {
    emitWarning(`Failed to write TLS keylog: ${error}`);
  }
}
