import { CompressionStream, DecompressionStream } from '../../whatwg/compression.ts';
import { TextDecoderStream, TextEncoderStream } from '../../whatwg/encoding-streams.ts';
import * as streams from '../../whatwg/streams.ts';

export default { ...streams, TextEncoderStream, TextDecoderStream, CompressionStream, DecompressionStream };
