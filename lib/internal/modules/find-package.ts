// `module.findPackageJSON`.

import * as native from 'binding:modules';
import { invalidArgType, missingArgs } from '../errors/common.ts';
import { isURL } from '../url/file.ts';
import { validateString } from '../validators.ts';
import { resolutionError } from './errors.ts';
import { isMissingFile, resolveUrl } from './esm/defaults.ts';
import { urlOfFile } from './hooked-require.ts';

export function findPackageJSON(...given: [specifier?: unknown, base?: unknown]): string | undefined {
  if (given.length === 0) throw missingArgs('specifier');
  const [wanted, base = 'data:'] = given;
  if (typeof wanted === 'symbol') throw invalidArgType('specifier', 'string', wanted);
  if (!isURL(base)) validateString(base, 'base');
  const [specifier, parentURL] = [urlOfFile(`${wanted}`), urlOfFile(`${base}`)];
  const name = /^[./#]|^[a-z][a-z\d+.-]*:/i.test(specifier) ? undefined : /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0];
  if (name !== undefined && parentURL.startsWith('file:')) {
    const importer = native.urlToPath(parentURL);
    const folder = native.packageFolder(name, importer);
    if (folder === undefined)
      throw resolutionError('ERR_MODULE_NOT_FOUND', `Cannot find package '${name}' imported from ${importer}`);
    return native.kindOf(`${folder}/package.json`) === 0 ? `${folder}/package.json` : undefined;
  }
  let url;
  try {
    url = resolveUrl(specifier, parentURL);
  } catch (error) {
    // A folder will do.
    const { url: tried, code } = error as { url: string; code: string };
    if (!isMissingFile(error) || code !== 'ERR_UNSUPPORTED_DIR_IMPORT') throw error;
    url = tried.replace(/\/?$/, '/');
  }
  return native.packageScope(native.urlToPath(url));
}
