import { Event, type EventInit } from '../events.ts';
import { requireArguments } from '../fetch/conversions.ts';
import { defineInterface, toUSVString } from '../webidl.ts';

export class CloseEvent extends Event {
  readonly #wasClean: boolean;
  readonly #code: number;
  readonly #reason: string;

  constructor(type: string, init: (EventInit & { wasClean?: boolean; code?: number; reason?: string }) | null = null) {
    requireArguments(arguments.length, 1, 'CloseEvent constructor');
    super(type, init);
    const { wasClean = false, code = 0, reason = '' } = init ?? {};
    this.#wasClean = Boolean(wasClean);
    this.#code = code & 0xffff;
    this.#reason = toUSVString(reason);
  }

  get wasClean(): boolean {
    return this.#wasClean;
  }

  get code(): number {
    return this.#code;
  }

  get reason(): string {
    return this.#reason;
  }
}

interface ErrorDetails {
  message: string;
  filename: string;
  lineno: number;
  colno: number;
  error: unknown;
}

export class ErrorEvent extends Event {
  readonly #details: ErrorDetails;

  constructor(type: string, init: (EventInit & Partial<ErrorDetails>) | null = null) {
    requireArguments(arguments.length, 1, 'ErrorEvent constructor');
    super(type, init);
    const { message = '', filename = '', lineno = 0, colno = 0, error } = init ?? {};
    this.#details = {
      message: `${message}`,
      filename: toUSVString(filename),
      lineno: lineno >>> 0,
      colno: colno >>> 0,
      error,
    };
  }

  get message(): string {
    return this.#details.message;
  }

  get filename(): string {
    return this.#details.filename;
  }

  get lineno(): number {
    return this.#details.lineno;
  }

  get colno(): number {
    return this.#details.colno;
  }

  get error(): unknown {
    return this.#details.error;
  }
}

defineInterface(CloseEvent);
defineInterface(ErrorEvent);
