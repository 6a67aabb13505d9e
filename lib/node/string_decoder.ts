import { StringDecoder } from '../internal/buffer/string-decoder.ts';

export default { StringDecoder };
