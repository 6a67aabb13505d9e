// This thread's inspector, started on first use, and the library's own sessions with it.

import * as native from 'binding:inspector';
import { engineExtras } from '../bootstrap/loader.ts';
import { console } from '../console/global.ts';
import { defineError } from '../errors/coded.ts';
import { settings } from '../modules/settings.ts';
import defer * as hostFeatures from './host-features.ts';
import { openInbox } from './threads.ts';

export interface Message {
  id?: number;
  method?: string;
  params?: Record<string, unknown>;
  result?: Record<string, unknown>;
  error?: { code: number; message: string };
}

export const commandFailed = defineError(
  Error,
  'ERR_INSPECTOR_COMMAND',
  ({ code, message }: { code: number; message: string }) => `Inspector error ${code}: ${message}`,
);

const listeners = new Map<number, (message: Message) => void>();
let isStarted = false;

export function startAgent(): void {
  if (isStarted) return;
  isStarted = true;
  openInbox();
  native.start(
    (id, text) => listeners.get(id)?.(JSON.parse(text)),
    (command) => hostFeatures.prepareFor(JSON.parse(command)),
  );
  settings.isInspected = true;
  settings.onContextCreated = (global, contextName) => native.addContext(global, contextName);
}

let isConsoleShared = false;

/** From now on, debuggers hear of each call of the global console. */
export function shareConsole(): void {
  if (isConsoleShared) return;
  isConsoleShared = true;
  for (const [method, ofEngine] of Object.entries(engineExtras.console)) {
    const own: unknown = Reflect.get(console, method);
    if (typeof own !== 'function' || own === ofEngine) continue;
    Reflect.set(console, method, Object.defineProperty(native.tee(ofEngine, own), 'name', { value: method }));
  }
}

export interface Connection {
  send(message: object): void;
  close(): void;
}

export function connect(onMessage: (message: Message) => void, toMainThread = false): Connection {
  startAgent();
  const id = native.connect(toMainThread);
  listeners.set(id, onMessage);
  return {
    send: (message) => native.send(id, JSON.stringify(message)),
    close() {
      listeners.delete(id);
      native.disconnect(id);
    },
  };
}

/** A session whose commands return their results. It serves commands that are answered at once. */
export function connectDirectly(): (method: string, params?: object) => Record<string, unknown> {
  let answer: Message = {};
  const connection = connect((message) => message.id !== undefined && (answer = message));
  return (method, params) => {
    connection.send({ id: 1, method, params });
    if (answer.error !== undefined) throw commandFailed(answer.error);
    return answer.result!;
  };
}
