import { invalidArgType } from '../../internal/errors/common.ts';
import { validateBoolean } from '../../internal/validators.ts';
import { CompressionStream, DecompressionStream } from '../../whatwg/compression.ts';
import { TextDecoderStream, TextEncoderStream } from '../../whatwg/encoding-streams.ts';
import * as streams from '../../whatwg/streams.ts';
import { readableCoreOf, wrapReadable } from '../../whatwg/streams/readable.ts';
import defer * as teeing from '../../whatwg/streams/tee.ts';
import defer * as cloning from '../../whatwg/structured-clone.ts';

function ReadableStreamTee(stream: unknown, cloneForBranch2 = false): streams.ReadableStream[] {
  const core = readableCoreOf(stream);
  if (!core) throw invalidArgType('stream', 'ReadableStream', stream);
  validateBoolean(cloneForBranch2, 'cloneForBranch2');
  return teeing.tee(core, cloneForBranch2 ? (chunk) => cloning.structuredClone(chunk) : undefined).map(wrapReadable);
}

export default {
  ...streams,
  ReadableStreamTee,
  TextEncoderStream,
  TextDecoderStream,
  CompressionStream,
  DecompressionStream,
};
