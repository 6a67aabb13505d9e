// process.binding(), for the few names that old packages still ask it for.

import * as constants from 'binding:constants';
import { errnoOf, errorName, systemErrors } from '../errors/system.ts';
import { loadInternal } from '../bootstrap/loader.ts';
import { process } from './process.ts';

const publicModule = (name: string) => loadInternal(`node/${name}`).default as Record<string, object>;

const makers: Record<string, () => object> = {
  buffer: () => ({
    kMaxLength: publicModule('buffer').kMaxLength,
    kStringMaxLength: publicModule('buffer').kStringMaxLength,
  }),
  config: () => ({ hasIntl: true, hasOpenSSL: true, hasInspector: process.features.inspector }),
  constants: () =>
    Object.fromEntries(['os', 'fs', 'crypto', 'zlib'].map((name) => [name, publicModule(name).constants])),
  natives: () => Object.fromEntries(constants.builtinModules.map((name) => [name, ''])),
  spawn_sync: () => loadInternal('internal/child/blocking').blockingSpawner as object,
  util: () => ({ ...publicModule('util').types }),
  uv: () => ({
    ...Object.fromEntries(Object.entries(errnoOf).map(([name, errno]) => [`UV_${name}`, errno])),
    errname: errorName,
    getErrorMap: () => new Map(systemErrors),
  }),
};

export function legacyBinding(name: string): object {
  if (!Object.hasOwn(makers, name)) throw new Error(`No such module: ${name}`);
  return makers[name]();
}
