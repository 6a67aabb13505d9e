// WebAssembly from a `Response`. It is compiled once its whole body has arrived.

import { Response } from '../../whatwg/fetch.ts';
import { defineError } from '../errors/coded.ts';
import { invalidArgType } from '../errors/common.ts';
import { reword } from './errors.ts';

interface Engine {
  compile(bytes: ArrayBuffer, options?: object): Promise<object>;
  instantiate(bytes: ArrayBuffer, imports?: object, options?: object): Promise<object>;
}

const engine: Engine = Reflect.get(globalThis, 'WebAssembly');
const badResponse = defineError(
  TypeError,
  'ERR_WEBASSEMBLY_RESPONSE',
  (fault: string) => `WebAssembly response ${fault}`,
);

async function bytesOf(source: unknown): Promise<ArrayBuffer> {
  const response = await source;
  if (!(response instanceof Response))
    throw invalidArgType('source', ['Response', 'Promise resolving to Response'], response);
  const type = response.headers.get('content-type');
  if (type !== 'application/wasm') throw badResponse(`has unsupported MIME type '${type}'`);
  if (!response.ok) throw badResponse(`has status code ${response.status}`);
  if (response.bodyUsed) throw badResponse('body has already been used');
  return (response as Response & { arrayBuffer(): Promise<ArrayBuffer> }).arrayBuffer();
}

/** V8's message names the function that it was called through. */
function credit(error: unknown): never {
  if (error instanceof Error) reword(error, error.message.replace(/^WebAssembly\.\w+(?=\(\))/, '$&Streaming'));
  throw error;
}

export async function compileStreaming(source: unknown, options?: object): Promise<object> {
  return engine.compile(await bytesOf(source), options).catch(credit);
}

export async function instantiateStreaming(source: unknown, imports?: object, options?: object): Promise<object> {
  return engine.instantiate(await bytesOf(source), imports, options).catch(credit);
}
