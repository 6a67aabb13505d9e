// What the source of a ReadableStream is given.

import { illegalConstructor, invalidArgValue, invalidStateType, invalidThis } from '../../internal/errors/common.ts';
import { kInspect, kPermit } from '../../internal/symbols.ts';
import { isSharedArrayBuffer } from '../../internal/util/types.ts';
import { validateBytes } from '../../internal/validators.ts';
import type { ByteCore, Invitation } from './byte-core.ts';
import type { ValueCore } from './readable-core.ts';
import { defineInterface, inspectAs, type InspectionOptions } from '../webidl.ts';

export function validateUnshared(view: unknown, name: string): asserts view is ArrayBufferView<ArrayBuffer> {
  validateBytes(view, name);
  if (isSharedArrayBuffer(view.buffer)) throw invalidArgValue(name, view, 'must not be backed by a SharedArrayBuffer');
}

export class ReadableStreamDefaultController {
  readonly #core: ValueCore;

  constructor(...[key, core]: [symbol, ValueCore]) {
    if (key !== kPermit) throw illegalConstructor();
    this.#core = core;
  }

  static #coreOf(value: object): ValueCore {
    if (Object(value) === value && #core in value) return value.#core;
    throw invalidThis('ReadableStreamDefaultController');
  }

  get desiredSize(): number | null {
    return ReadableStreamDefaultController.#coreOf(this).desiredSize;
  }

  close(): void {
    const core = ReadableStreamDefaultController.#coreOf(this);
    if (!core.isOpen) throw invalidStateType('Controller is already closed');
    core.close();
  }

  enqueue(chunk: unknown = undefined): void {
    const core = ReadableStreamDefaultController.#coreOf(this);
    if (!core.isOpen) throw invalidStateType('Controller is already closed');
    core.enqueue(chunk);
  }

  error(error: unknown = undefined): void {
    ReadableStreamDefaultController.#coreOf(this).error(error);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, {}, depth, options);
  }
}

function checkOpen(core: ByteCore): void {
  if (core.isCloseRequested) throw invalidStateType('Controller is already closed');
  if (core.state !== 'readable') throw invalidStateType('ReadableStream is already closed');
}

export class ReadableByteStreamController {
  readonly #core: ByteCore;

  constructor(...[key, core]: [symbol, ByteCore]) {
    if (key !== kPermit) throw illegalConstructor();
    this.#core = core;
  }

  static #coreOf(value: object): ByteCore {
    if (Object(value) === value && #core in value) return value.#core;
    throw invalidThis('ReadableByteStreamController');
  }

  get byobRequest(): object | null {
    const core = ReadableByteStreamController.#coreOf(this);
    const invitation = core.invite();
    return invitation ? (invitation.face ??= new ReadableStreamBYOBRequest(kPermit, core, invitation, this)) : null;
  }

  get desiredSize(): number | null {
    return ReadableByteStreamController.#coreOf(this).desiredSize;
  }

  close(): void {
    const core = ReadableByteStreamController.#coreOf(this);
    checkOpen(core);
    core.close();
  }

  enqueue(chunk: unknown): void {
    const core = ReadableByteStreamController.#coreOf(this);
    validateUnshared(chunk, 'buffer');
    if (chunk.buffer.byteLength === 0 || chunk.byteLength === 0) {
      throw invalidStateType('chunk ArrayBuffer is zero-length or detached');
    }
    checkOpen(core);
    core.enqueue(chunk);
  }

  error(error: unknown = undefined): void {
    ReadableByteStreamController.#coreOf(this).error(error);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, {}, depth, options);
  }
}

export class ReadableStreamBYOBRequest {
  readonly #core: ByteCore;
  readonly #invitation: Invitation;
  readonly #controller: object;

  constructor(...[key, core, invitation, controller]: [symbol, ByteCore, Invitation, object]) {
    if (key !== kPermit) throw illegalConstructor();
    this.#core = core;
    this.#invitation = invitation;
    this.#controller = controller;
  }

  static #viewOf(value: object, mustBeValid: boolean): Invitation['view'] {
    if (Object(value) !== value || !(#core in value)) throw invalidThis('ReadableStreamBYOBRequest');
    const { view } = value.#invitation;
    if (mustBeValid && !view) throw invalidStateType('This BYOB request has been invalidated');
    return view;
  }

  get view(): Uint8Array | null {
    return ReadableStreamBYOBRequest.#viewOf(this, false);
  }

  respond(bytesWritten: number): void {
    const view = ReadableStreamBYOBRequest.#viewOf(this, true)!;
    if (view.buffer.detached) throw invalidStateType('Viewed ArrayBuffer is detached');
    const count = Math.trunc(+bytesWritten);
    if (!(count >= 0 && count < Infinity)) throw invalidArgValue('bytesWritten', bytesWritten);
    this.#core.respond(count);
  }

  respondWithNewView(view: unknown): void {
    ReadableStreamBYOBRequest.#viewOf(this, true);
    validateUnshared(view, 'view');
    if (view.buffer.detached) throw invalidStateType('Viewed ArrayBuffer is detached');
    this.#core.respond(view.byteLength, view);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { view: this.view, controller: this.#controller }, depth, options);
  }
}

defineInterface(ReadableStreamDefaultController);
defineInterface(ReadableByteStreamController);
defineInterface(ReadableStreamBYOBRequest);
