// The body of a request or a response. It becomes a web stream only when a script asks for one.

import { Buffer } from '../../internal/buffer/buffer.ts';
import { asBuffer } from '../../internal/buffer/memory.ts';
import defer * as probes from '../../internal/stream/probes.ts';
import { isAnyArrayBuffer, isUint8Array } from '../../internal/util/types.ts';
import defer * as blobs from '../blob.ts';
import {
  type ByteSource,
  decodeText,
  isInMemory,
  joinBytes,
  loadPieces,
  type Piece,
  readPieces,
} from '../blob/content.ts';
import defer * as streaming from '../blob/stream.ts';
import defer * as reading from '../streams/read-all.ts';
import defer * as cores from '../streams/readable-core.ts';
import defer * as streams from '../streams/readable.ts';
import { URLSearchParams } from '../url.ts';
import type { FormData } from './form-data.ts';
import type { HeaderList } from './headers.ts';
import defer * as mediaTypes from './media-type.ts';
import defer * as multipart from './multipart.ts';

type Chunks = Uint8Array[];

export interface Arriving extends ByteSource {
  /** All of it, if that is at hand. */
  takeIfWhole?(): Chunks | undefined;
}

const unusable = () => new TypeError('Body is unusable: Body has already been read');

function readStream(stream: streams.ReadableStream, allowsText = false): ByteSource {
  const reader = stream.getReader();
  return {
    async next() {
      for (;;) {
        const { value: chunk, done } = await reader.read();
        if (done) return undefined;
        const value = allowsText && typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
        if (!isUint8Array(value)) throw new TypeError('Received non-Uint8Array chunk');
        if (value.length > 0) return value;
      }
    },
    cancel: (reason) => void reader.cancel(reason).catch(() => {}),
  };
}

/** A byte stream takes its chunks' memory, which a script's own stream may still be using. */
function copying({ next, cancel }: ByteSource): ByteSource {
  return { next: () => next().then((chunk) => chunk && new Uint8Array(chunk)), cancel };
}

async function readAll(source: ByteSource): Promise<Chunks> {
  const chunks = [];
  for (let chunk; (chunk = await source.next());) chunks.push(chunk);
  return chunks;
}

export class Body {
  /** Content that can be sent again, as after a redirect. */
  readonly known: string | readonly Piece[] | undefined;
  private readonly arriving: Arriving | undefined;
  private stream: streams.ReadableStream | undefined;
  private isTaken = false;

  constructor(known: Body['known'], arriving?: Arriving, stream?: streams.ReadableStream) {
    this.known = known;
    this.arriving = arriving;
    this.stream = stream;
  }

  get isUsed(): boolean {
    return this.isTaken || (this.stream !== undefined && probes.isDisturbed(this.stream));
  }

  get isUnusable(): boolean {
    return this.isUsed || this.stream?.locked === true;
  }

  get pieces(): readonly Piece[] | undefined {
    return typeof this.known === 'string' ? [Buffer.from(this.known)] : this.known;
  }

  toStream(): streams.ReadableStream {
    if (this.stream) return this.stream;
    this.stream = streaming.streamBytes(this.isTaken ? readPieces([]) : (this.arriving ?? readPieces(this.pieces!)));
    if (this.isTaken) this.markTaken();
    return this.stream;
  }

  /** Moves the content to a new body, and leaves this one used. */
  transfer(): Body {
    if (this.known !== undefined || !this.stream) {
      this.markTaken();
      return new Body(this.known, this.arriving);
    }
    this.isTaken = true;
    return new Body(undefined, undefined, streaming.streamBytes(copying(readStream(this.stream, true))));
  }

  clone(): Body {
    if (this.known !== undefined) return new Body(this.known);
    const [kept, given] = this.toStream().tee();
    this.stream = kept;
    return new Body(undefined, undefined, given);
  }

  take(allowsText = false): ByteSource {
    if (this.isUnusable) throw unusable();
    this.isTaken = true;
    return this.stream ? readStream(this.stream, allowsText) : (this.arriving ?? readPieces(this.pieces!));
  }

  /** The chunks may be shared, and must not be changed. */
  takeAll(): Chunks | Promise<Chunks> {
    if (this.isUnusable) throw unusable();
    const { pieces } = this;
    if (!pieces && this.stream) {
      this.isTaken = true;
      return reading.readAllBytes(streams.readableCoreOf(this.stream)!);
    }
    if (!pieces) {
      const source: Arriving = this.take();
      return source.takeIfWhole?.() ?? readAll(source);
    }
    this.markTaken();
    return pieces.every(isInMemory) ? (pieces as Chunks) : loadPieces(pieces);
  }

  /** A body made of a string need not become bytes to be read as one. */
  takeText(): string | undefined {
    const { known } = this;
    if (typeof known !== 'string' || this.isUnusable || known.charCodeAt(0) === 0xfeff) return undefined;
    this.markTaken();
    return known.toWellFormed();
  }

  private markTaken(): void {
    this.isTaken = true;
    const core = this.stream && streams.readableCoreOf(this.stream)!;
    if (core) void new cores.Lease(core).stream!.cancel(undefined);
  }
}

function fromIterable(iterable: AsyncIterable<unknown>): Arriving {
  let iterator: AsyncIterator<unknown> | undefined;
  return {
    async next() {
      for (iterator ??= iterable[Symbol.asyncIterator](); ;) {
        const { value, done } = await iterator.next();
        if (done) return undefined;
        const bytes = Buffer.from(value as string);
        if (bytes.length > 0) return bytes;
      }
    },
    cancel: () => void Promise.resolve((iterator ?? iterable[Symbol.asyncIterator]()).return?.()).catch(() => {}),
  };
}

const tagOf = (value: unknown) => (value as Record<symbol, unknown>)[Symbol.toStringTag];

/** Turns what a script gave into a body, and says its type in `headers` unless they have one. */
export function extractBody(given: unknown, headers: HeaderList): Body {
  const [body, type] = classify(given);
  if (type && !headers.fields.has('content-type')) headers.append('content-type', type);
  return body;
}

function classify(given: unknown): [Body, type?: string] {
  if (typeof given === 'object') {
    if (ArrayBuffer.isView(given)) return [new Body([new Uint8Array(asBuffer(given))])];
    if (isAnyArrayBuffer(given)) return [new Body([new Uint8Array(given).slice()])];
    if (given instanceof URLSearchParams)
      return [new Body(`${given}`), 'application/x-www-form-urlencoded;charset=UTF-8'];
    if (tagOf(given) === 'FormData') {
      const [blob, type] = multipart.encodeForm(given as FormData);
      return [new Body(blobs.piecesOf(blob)), type];
    }
    if (blobs.isBlob(given)) return [new Body(blobs.piecesOf(given)), given.type];
    if (typeof (given as AsyncIterable<unknown>)[Symbol.asyncIterator] === 'function') {
      const stream = given as streams.ReadableStream;
      if (probes.isDisturbed(stream) || stream.locked)
        throw new TypeError('Response body object should not be disturbed or locked');
      return [
        streams.readableCoreOf(stream)
          ? new Body(undefined, undefined, stream)
          : new Body(undefined, fromIterable(stream)),
      ];
    }
  }
  return [new Body(`${given}`), 'text/plain;charset=UTF-8'];
}

/** What Request and Response keep. */
export interface Message {
  body: Body | null;
  readonly headers: HeaderList;
}

export interface BodyMethods {
  readonly body: streams.ReadableStream | null;
  readonly bodyUsed: boolean;
  text(): Promise<string>;
}

export function defineBodyMethods<Owner>(prototype: Owner, messageOf: (owner: Owner) => Message): void {
  function consume<Result>(owner: Owner, convert: (chunks: Chunks, message: Message) => Result): Promise<Result> {
    try {
      const message = messageOf(owner);
      const chunks = message.body?.takeAll() ?? [];
      return Array.isArray(chunks)
        ? Promise.resolve(convert(chunks, message))
        : chunks.then((all) => convert(all, message));
    } catch (error) {
      return Promise.reject(error);
    }
  }
  function consumeText(owner: Owner, convert: (text: string) => unknown): Promise<unknown> {
    try {
      const text = messageOf(owner).body?.takeText();
      return text === undefined
        ? consume(owner, (chunks) => convert(decodeText(chunks)))
        : Promise.resolve(convert(text));
    } catch (error) {
      return Promise.reject(error);
    }
  }
  const typeOf = (message: Message) => mediaTypes.extractType(message.headers.get('content-type'));
  const methods: ThisType<Owner> = {
    get body() {
      return messageOf(this).body?.toStream() ?? null;
    },
    get bodyUsed() {
      return messageOf(this).body?.isUsed ?? false;
    },
    blob() {
      return consume(this, (chunks, message) => blobs.blobOf([joinBytes(chunks)], typeOf(message)?.toString()));
    },
    arrayBuffer() {
      return consume(this, (chunks) => joinBytes(chunks).buffer);
    },
    text() {
      return consumeText(this, String);
    },
    json() {
      return consumeText(this, JSON.parse);
    },
    formData() {
      return consume(this, (chunks, message) => multipart.decodeForm(chunks, typeOf(message)));
    },
    bytes() {
      return consume(this, joinBytes);
    },
    textStream() {
      return streaming.decodeStream(streaming.streamBytes(messageOf(this).body?.take() ?? readPieces([])));
    },
  };
  Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(methods));
}
