// postMessageToThread. Each thread is the one member of a group named after its id.

import * as native from 'binding:worker';
import { defineError } from '../errors/coded.ts';
import { Timeout } from '../loop/timers.ts';
import { process, thread } from '../process/process.ts';
import { validateNumber } from '../validators.ts';
import { readTransferList, sortTransfers } from './cloning.ts';
import { MessageChannel, type MessagePort, wrapPort } from './ports.ts';

type Letter = [value: unknown, sender: number, receipt: MessagePort];

const sameThread = defineError(Error, 'ERR_WORKER_MESSAGING_SAME_THREAD', 'Cannot sent a message to the same thread');
const timedOut = defineError(Error, 'ERR_WORKER_MESSAGING_TIMEOUT', 'Sending a message to another thread timed out');
const unheard = defineError(Error, 'ERR_WORKER_MESSAGING_FAILED', 'Cannot find the destination thread or listener');
const listenerThrew = defineError(
  Error,
  'ERR_WORKER_MESSAGING_ERRORED',
  'The destination thread threw an error while processing the message',
);

const groupOf = (threadId: number) => `thread ${threadId}`;

export function openMailbox(threadId: number): MessagePort {
  return wrapPort(native.joinGroup(groupOf(threadId)));
}

export function receiveFrom(mailbox: MessagePort): void {
  mailbox.on('message', ([value, sender, receipt]: Letter) => {
    try {
      if (process.emit('workerMessage', value, sender)) receipt.postMessage(true);
    } catch {
      receipt.postMessage(false);
    }
    receipt.close();
  });
  mailbox.unref();
}

let hasMainMailbox = false;

export function receiveInMainThread(): void {
  if (thread.id === 0 && !hasMainMailbox) receiveFrom(openMailbox(0));
  hasMainMailbox = true;
}

export async function postMessageToThread(
  threadId: number,
  value?: unknown,
  transfer?: unknown,
  timeout?: number,
): Promise<void> {
  if (typeof transfer === 'number' && timeout === undefined) [transfer, timeout] = [undefined, transfer];
  if (timeout !== undefined) validateNumber(timeout, 'timeout', 0);
  if (threadId === thread.id) throw sameThread();
  const { port1, port2 } = new MessageChannel();
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  using _timer = timeout === undefined ? undefined : new Timeout(() => reject(timedOut()), timeout);
  try {
    const letter: Letter = [value, thread.id, port2];
    native.postToGroup(groupOf(threadId), letter, ...sortTransfers([...readTransferList(transfer), port2]));
    port1.on('message', (isHandled: boolean) => (isHandled ? resolve() : reject(listenerThrew())));
    // A letter that nobody takes is dropped, which closes its port.
    port1.on('close', () => reject(unheard()));
    await promise;
  } finally {
    port1.close();
  }
}
