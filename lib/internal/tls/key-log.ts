// --tls-keylog.

import defer * as fs from '../../node/fs.ts';
import { getOption } from '../options.ts';
import { emitWarning } from '../process/warnings.ts';

let hasWarned = false;

export function wantsKeysLogged(): boolean {
  return Boolean(getOption('--tls-keylog'));
}

export function logKeyToFile(line: Uint8Array): void {
  if (!hasWarned) {
    const danger = 'Using --tls-keylog makes TLS connections insecure by writing secret key material to file';
    emitWarning(`${danger} ${getOption('--tls-keylog')}`);
  }
  hasWarned = true;
  try {
    fs.default.appendFileSync(getOption('--tls-keylog') as string, line, { mode: 0o600 });
  } catch (error) {
    emitWarning(`Failed to write TLS keylog: ${error}`);
  }
}
