import { defineError } from '../errors/coded.ts';
import { EventEmitter } from '../events/emitter.ts';
import { setImmediate } from '../loop/immediates.ts';
import { nextTick } from '../loop/ticks.ts';
import { thread } from '../process/process.ts';
import { emitWarning } from '../process/warnings.ts';
import { validateFunction, validateObject, validateString } from '../validators.ts';
import { commandFailed, connect, type Connection, type Message, shareConsole } from './agent.ts';

const alreadyConnected = defineError(
  Error,
  'ERR_INSPECTOR_ALREADY_CONNECTED',
  'The inspector session is already connected',
);
const notConnected = defineError(Error, 'ERR_INSPECTOR_NOT_CONNECTED', 'Session is not connected');
const notWorker = defineError(Error, 'ERR_INSPECTOR_NOT_WORKER', 'Current thread is not a worker');
const closed = defineError(Error, 'ERR_INSPECTOR_CLOSED', 'Session was closed');

export class Session extends EventEmitter {
  #connection: Connection | undefined;
  #lastId = 0;
  readonly #callbacks = new Map<number, Function>();

  #open(toMainThread: boolean): void {
    if (this.#connection !== undefined) throw alreadyConnected();
    this.#connection = connect((message) => this.#receive(message), toMainThread);
    shareConsole();
  }

  connect(): void {
    this.#open(false);
  }

  connectToMainThread(): void {
    if (thread.id === 0) throw notWorker();
    this.#open(true);
  }

  /** V8 is in the middle of its work, so a listener's error cannot be thrown. */
  #receive(message: Message): void {
    try {
      if (message.id === undefined) {
        this.emit(message.method!, message);
        this.emit('inspectorNotification', message);
        return;
      }
      const callback = this.#callbacks.get(message.id);
      this.#callbacks.delete(message.id);
      if (message.error === undefined) callback?.(null, message.result);
      else callback?.(commandFailed(message.error));
    } catch (error) {
      emitWarning(error instanceof Error ? error : String(error));
    }
  }

  post(method: unknown, ...rest: unknown[]): unknown {
    validateString(method, 'method');
    const [params, callback] = typeof rest[0] === 'function' && !rest[1] ? [undefined, rest[0]] : rest;
    if (params) validateObject(params, 'params');
    if (callback) validateFunction(callback, 'callback');
    if (this.#connection === undefined) throw notConnected();
    const id = ++this.#lastId;
    if (callback) this.#callbacks.set(id, callback as Function);
    this.#connection.send({ id, method, params: params || undefined });
    // V8 does some commands, such as a heap snapshot, in a task that needs one more turn of the loop.
    if (this.#callbacks.has(id)) setImmediate(() => {});
    return undefined;
  }

  disconnect(): void {
    this.#connection?.close();
    this.#connection = undefined;
    for (const callback of this.#callbacks.values()) nextTick(() => callback(closed()));
    this.#callbacks.clear();
  }
}
