import { importModule } from '../modules/esm/graph.ts';
import { isAbsolute, join } from '../path/posix.ts';
import { pathToFileURL } from '../url/file.ts';

/** Imports a path, a URL or a package, as a module in `directory` would. */
export function importFrom(specifier: string, directory: string): Promise<Record<string, unknown>> {
  const target = isAbsolute(specifier) ? pathToFileURL(specifier).href : specifier;
  return importModule(target, pathToFileURL(join(directory, '/')).href) as Promise<Record<string, unknown>>;
}
