// `.env` files.

import * as native from 'binding:process';
import defer * as fs from '../../node/fs.ts';
import { Buffer } from '../buffer/buffer.ts';
import { invalidArgType } from '../errors/common.ts';
import { validateString } from '../validators.ts';
import { process } from './process.ts';

export function parseEnv(content: string): Record<string, string> {
  validateString(content, 'content');
  const variables: Record<string, string> = Object.create(null);
  for (const [name, value] of native.parseEnv(Buffer.from(content))) variables[name] = value;
  return variables;
}

/** What the environment already has stays. */
export function loadEnvFile(path?: string | null): void {
  // `readFileSync` would take it for a descriptor.
  if (typeof path === 'number') throw invalidArgType('path', ['string', 'Buffer', 'URL'], path);
  for (const [name, value] of native.parseEnv(fs.default.readFileSync(path ?? '.env') as Buffer)) {
    if (!Object.hasOwn(process.env, name)) process.env[name] = value;
  }
}
