import * as native from 'binding:process';
import defer * as files from '../../node/fs.ts';
import { dirname } from '../path/posix.ts';

/** At exit there is nobody left to throw to. */
export function saveJson(path: string, value: unknown): void {
  try {
    files.default.mkdirSync(dirname(path), { recursive: true });
    files.default.writeFileSync(path, JSON.stringify(value));
  } catch (error) {
    native.writeStandard(2, `Failed to write ${path}: ${(error as Error).message}\n`);
  }
}
