// The defaults for choosing between a host's IPv4 and IPv6 addresses.

import { getOption } from '../options.ts';
import { validateBoolean, validateInt32 } from '../validators.ts';

const SHORTEST_ATTEMPT_MS = 10;

let isAutomatic: boolean | undefined;
let attemptMs: number | undefined;

export function checkedAttemptTimeout(ms: unknown, name: string): number {
  validateInt32(ms, name, 1);
  return Math.max(ms, SHORTEST_ATTEMPT_MS);
}

export function getDefaultAutoSelectFamily(): boolean {
  return isAutomatic ?? (getOption('--network-family-autoselection') as boolean);
}

export function setDefaultAutoSelectFamily(value: boolean): void {
  validateBoolean(value, 'value');
  isAutomatic = value;
}

export function getDefaultAutoSelectFamilyAttemptTimeout(): number {
  return attemptMs ?? (getOption('--network-family-autoselection-attempt-timeout') as number);
}

export function setDefaultAutoSelectFamilyAttemptTimeout(value: number): void {
  attemptMs = checkedAttemptTimeout(value, 'value');
}
