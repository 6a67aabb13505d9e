// The child's side of dependencies.ts.

import fs from '../../node/fs.ts';
import { registerHooks } from '../modules/hooks.ts';
import { fileURLToPath } from '../url/file.ts';

export function reportLoadedFiles(fd: number): void {
  const { writeFileSync } = fs;
  registerHooks({
    load(url, context, next) {
      try {
        if (url.startsWith('file:')) writeFileSync(fd, `${fileURLToPath(url)}\0`);
      } catch {
        // The watcher has gone, which is no reason for the program to fail.
      }
      return next(url, context);
    },
  });
}
