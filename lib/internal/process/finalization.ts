// process.finalization: callbacks at exit, for objects that are still alive then.

import { invalidArgType } from '../errors/common.ts';
import { process } from './process.ts';
import { warnExperimental } from './warnings.ts';

type Moment = 'exit' | 'beforeExit';

interface Entry {
  target: WeakRef<object>;
  callback: (target: object, moment: Moment) => void;
  moment: Moment;
}

const entries = new Set<Entry>();
const awaited = new Set<Moment>();
const collected = new FinalizationRegistry<Entry>((entry) => entries.delete(entry));

function finalize(now: Moment): void {
  for (const { target, callback, moment } of entries) {
    const alive = target.deref();
    if (moment === now && alive !== undefined) callback(alive, moment);
  }
}

export function register(moment: Moment, target: object, callback: Entry['callback']): void {
  warnExperimental(`process.finalization.${moment === 'exit' ? 'register' : 'registerBeforeExit'}`);
  if (Object(target) !== target) throw invalidArgType('obj', 'Object', target);
  const entry = { target: new WeakRef(target), callback, moment };
  entries.add(entry);
  collected.register(target, entry, target);
  if (!awaited.has(moment)) process.on(moment, () => finalize(moment));
  awaited.add(moment);
}

export function unregister(target: object): void {
  warnExperimental('process.finalization.unregister');
  if (Object(target) === target) collected.unregister(target);
  for (const entry of entries) if (entry.target.deref() === target) entries.delete(entry);
}
