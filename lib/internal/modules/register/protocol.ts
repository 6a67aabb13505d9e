// What a program and the thread of its `module.register` hooks say to each other.

import type { MessagePort } from '../../worker/ports.ts';

export interface Link {
  port: MessagePort;
  /** Counts the replies sent, so that the program can sleep until the next. */
  replies: Int32Array;
}

export type Method = 'register' | 'resolve' | 'load';
export type Request = [id: number, method: Method, values: unknown[]];

export type Reply =
  | [kind: 'value', id: number, value: unknown]
  /** Cloning an error drops its properties, so they follow it. */
  | [kind: 'error', id: number, error: unknown, properties: object]
  /** The hook waits for something that can no longer happen. */
  | [kind: 'stalled', id: number]
  | [kind: 'exit', code: number]
  | [kind: 'crash', id: undefined, error: unknown, properties: object];
