import { loadInternal } from '../internal/bootstrap/loader.ts';
import { defineLazy } from '../internal/lazy.ts';
import defer * as glob from '../internal/path/glob.ts';
import * as posix from '../internal/path/posix.ts';
import type * as windowsPaths from '../internal/path/win32.ts';

type Flavour = Omit<typeof posix | typeof windowsPaths, never>;
type PathModule = Flavour & { posix: PathModule; win32: PathModule; matchesGlob(path: string, glob: string): boolean };

function publish(flavour: Flavour): PathModule {
  const members = {
    ...flavour,
    matchesGlob: (path: string, pattern: string) => glob.matchesGlob(path, pattern, flavour.sep === '\\'),
    _makeLong: flavour.toNamespacedPath,
  };
  return members as unknown as PathModule;
}

const path = publish(posix);
defineLazy(path, 'win32', () => {
  const windows = publish(loadInternal('internal/path/win32') as Flavour);
  return Object.assign(windows, { win32: windows, posix: path });
});
path.posix = path;

export default path;
