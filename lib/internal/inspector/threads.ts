// Makes threads reachable for one another's inspector sessions, without starting any inspector.

import * as native from 'binding:inspector';
import { process, thread } from '../process/process.ts';
import defer * as urls from '../url/file.ts';
import defer * as debugging from './flags.ts';

/** Only after this can another thread connect to this one. */
export function openInbox(): void {
  native.openInbox(thread.id === 0 ? `${process.argv0}[${process.pid}]` : `Worker[${thread.id}]`, thread.id === 0);
}

/** A worker calls this before it runs its script. */
export function announceWorker(name: string, script: string | undefined): void {
  openInbox();
  const url = script?.startsWith('/') ? urls.pathToFileURL(script).href : (script ?? '');
  if (native.announceWorker(thread.id, `[worker ${thread.id}]${name && ` ${name}`}`, url)) debugging.holdWorker();
}
