import { constants as crypto } from '../internal/crypto/constants.ts';
import { constants as fs } from '../internal/fs/constants.ts';
import { constants as os } from '../internal/os/constants.ts';

export default Object.freeze({ ...os.dlopen, ...os.errno, ...os.priority, ...os.signals, ...fs, ...crypto });
