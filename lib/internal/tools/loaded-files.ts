// The child's side of dependencies.ts, and of `rondo serve --watch`.

import fs from '../../node/fs.ts';
import { URL } from '../../whatwg/url.ts';
import { registerHooks } from '../modules/hooks.ts';
import { fileURLToPath } from '../url/file.ts';

const PATH_SPECIFIER = /^(?:\.{0,2}\/|file:)/;
/** A module that is missing may yet be written, under any of the names that would be tried. */
const ENDINGS = ['', '.js', '.json', '/index.js'];

export function reportLoadedFiles(fd: number): void {
  const { writeFileSync } = fs;
  function report(specifier: string, parent?: string): void {
    try {
      writeFileSync(fd, `${fileURLToPath(new URL(specifier, parent))}\0`);
    } catch {
      // It is no file, or the watcher has gone. Neither is a reason for the program to fail.
    }
  }
  registerHooks({
    resolve(specifier, context, next) {
      try {
        return next(specifier, context);
      } catch (error) {
        if (PATH_SPECIFIER.test(specifier)) for (const ending of ENDINGS) report(specifier + ending, context.parentURL);
        throw error;
      }
    },
    load(url, context, next) {
      if (url.startsWith('file:')) report(url);
      return next(url, context);
    },
  });
}
