// Announces native operations to async hooks. The bindings are wrapped only once a hook is enabled.

import * as crypto from 'binding:crypto';
import * as dns from 'binding:dns';
import * as fs from 'binding:fs';
import { tracing } from './tracing.ts';

let areWrapped = false;

function wrap(binding: object, type: string): void {
  // Any read installs the binding, whose functions are then the prototype.
  Reflect.get(binding, 'name');
  const announced = (value: unknown) =>
    tracing.isOn && typeof value === 'function' ? tracing.once(type, value) : value;
  for (const [name, operation] of Object.entries<Function>(Object.getPrototypeOf(binding))) {
    Reflect.set(binding, name, (...values: unknown[]) => operation(...values.map(announced)));
  }
}

export function announceRequests(): void {
  if (areWrapped) return;
  areWrapped = true;
  wrap(crypto, 'CRYPTOREQUEST');
  wrap(dns, 'GETADDRINFOREQWRAP');
  wrap(fs, 'FSREQCALLBACK');
}
