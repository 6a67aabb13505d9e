import { unbuilt } from '../internal/errors/common.ts';

export default { WASI: unbuilt('wasi.WASI') };
