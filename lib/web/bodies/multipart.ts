// Uploads. Chunks go to the pool in batches, where they are parsed and written.

import * as files from 'binding:fs';
import * as native from 'binding:web';
import type { Buffer } from '../../internal/buffer/buffer.ts';
import { basename } from '../../internal/path/posix.ts';
import { ignore } from '../../internal/values.ts';
import defer * as os from '../../node/os.ts';
import { accept } from '../errors.ts';
import type { Handler, Next } from '../handler.ts';
import { BINARY, essenceOf } from '../media-types.ts';
import { type Request, headerOf } from '../request.ts';
import type { Response } from '../response.ts';
import { NESTING_LIMIT } from '../settings.ts';
import { toAbsolutePath, toBytes } from '../text.ts';
import { type Consumer, type Intake, type IntakeOptions, forBodies, takeBody } from './intake.ts';
import { toCount } from './parsers.ts';

interface Options extends IntakeOptions {
  dest?: string;
  limits?: { fileSize?: number | string; files?: number; fields?: number; fieldSize?: number | string };
}

/** How much may gather while the pool has the batch before. */
const LARGEST_BATCH = 1 << 20;
/** A body that is announced to be no longer is one job. */
const SMALL_BODY = 512 << 10;
/** Smaller chunks may share their memory with others. */
const SMALLEST_OWN_CHUNK = 16 << 10;

/** Frees a chunk now. The collector would let tens of megabytes pile up first. */
function release(chunk: Buffer): void {
  const memory = chunk.buffer as ArrayBuffer;
  if (chunk.length >= SMALLEST_OWN_CHUNK && chunk.length === memory.byteLength) memory.transferToFixedLength(0);
}

class Upload implements Consumer {
  intake: Intake | undefined;
  readonly #id: number;
  readonly #req: Request;
  readonly #finish: (error: unknown, result?: [string, native.StoredFile[]]) => void;
  readonly #isSmall: boolean;
  #waiting: Buffer[] = [];
  #waitingSize = 0;
  #isBusy = false;
  #hasEnded = false;
  #failure: unknown;

  constructor(id: number, req: Request, finish: (error: unknown, result?: [string, native.StoredFile[]]) => void) {
    this.#id = id;
    this.#req = req;
    this.#finish = finish;
    this.#isSmall = Number(headerOf(req, 'content-length')) <= SMALL_BODY;
  }

  data(chunk: Buffer): void {
    this.#waiting.push(chunk);
    this.#waitingSize += chunk.length;
    if (this.#waitingSize >= LARGEST_BATCH && this.#isBusy) this.intake!.source.pause();
    if (!this.#isSmall || this.#waitingSize > SMALL_BODY) this.#pump();
  }

  end(): void {
    this.#hasEnded = true;
    this.#pump();
  }

  fail(error: unknown): void {
    this.#failure ??= error;
    this.intake?.stop();
    this.#pump();
  }

  #pump(): void {
    if (this.#isBusy) return;
    this.#isBusy = true;
    if (this.#failure !== undefined) return native.endUpload(() => this.#finish(this.#failure), this.#id);
    const batch = this.#waiting;
    const isSoleReader = !this.#isSmall && this.#req.listenerCount('data') === 1 && this.intake!.source === this.#req;
    this.#waiting = [];
    this.#waitingSize = 0;
    this.intake!.source.resume();
    const onFed = (error: Error | null, verdict: native.Verdict<[string, native.StoredFile[]] | undefined>) => {
      if (isSoleReader) batch.forEach(release);
      this.#isBusy = false;
      let result;
      try {
        if (error !== null) throw error;
        result = accept(verdict);
      } catch (failure) {
        return this.fail(failure);
      }
      if (result !== undefined) {
        native.endUpload(undefined, this.#id);
        this.#finish(undefined, result);
      } else if (this.#waiting.length > 0 || this.#hasEnded || this.#failure !== undefined) {
        this.#pump();
      }
    };
    native.feedUpload(onFed, this.#id, batch, this.#hasEnded);
  }
}

export function multipart(options: Options = {}): Handler {
  const { type = 'multipart/form-data', inflate = true, dest, limits = {} } = options;
  const fileSize = toBytes(limits.fileSize ?? options.limit ?? '100mb', 'options.limits.fileSize');
  const fileCount = toCount(limits.files ?? 20, 'options.limits.files');
  const fieldCount = toCount(limits.fields ?? 1000, 'options.limits.fields');
  const textSize = toBytes(limits.fieldSize ?? '1mb', 'options.limits.fieldSize');
  // Room for the heads of the parts too.
  const limit = toBytes(
    options.limit ?? fileSize * fileCount + textSize + (fileCount + fieldCount) * 1024,
    'options.limit',
  );
  const destination = dest === undefined ? os.default.tmpdir() : toAbsolutePath(dest, 'options.dest');
  if (dest !== undefined) files.mkdir(undefined, destination, 0o777, true);

  function deliver(req: Request, res: Response, [json, stored]: [string, native.StoredFile[]]): void {
    const described = stored.map(([fieldname, originalname, mimetype, encoding = '7bit', path, size]) => {
      return {
        fieldname,
        originalname,
        encoding,
        mimetype: essenceOf(mimetype ?? BINARY),
        destination,
        filename: basename(path),
        path,
        size,
      };
    });
    Object.assign(req, { body: JSON.parse(json), files: described, file: described[0] });
    if (dest !== undefined || stored.length === 0) return;
    const discard = () => stored.forEach(([, , , , path]) => files.unlink(ignore, path));
    if (res.closed) discard();
    else res.once('close', discard);
  }

  return forBodies(type, (req: Request, res: Response, next: Next) => {
    let upload: Upload | undefined;
    try {
      const contentType = headerOf(req, 'content-type') ?? '';
      const id = accept(
        native.beginUpload(contentType, destination, fileSize, fileCount, textSize, fieldCount, NESTING_LIMIT),
      );
      upload = new Upload(id, req, (error, result) => {
        if (result !== undefined) deliver(req, res, result);
        next(error);
      });
      upload.intake = takeBody(req, limit, inflate, upload);
    } catch (error) {
      if (upload === undefined) next(error);
      else upload.fail(error);
    }
  });
}
