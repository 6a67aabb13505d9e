import { type CodedError, codedError, defineError } from '../errors/coded.ts';

const TYPE_ERRORS = [
  'ERR_INVALID_MODULE_SPECIFIER',
  'ERR_PACKAGE_IMPORT_NOT_DEFINED',
  'ERR_UNSUPPORTED_RESOLVE_REQUEST',
  'ERR_INVALID_URL',
  'ERR_INVALID_URL_SCHEME',
  'ERR_INVALID_FILE_URL_HOST',
];

/** Turns a failure of the resolver into the error that Node throws for it. */
export function resolutionError(code: string, message: string, subject?: string, requestPath?: string): Error {
  if (code === 'MODULE_NOT_FOUND') return Object.assign(new Error(message), { code, path: subject, requestPath });
  const error = codedError(TYPE_ERRORS.includes(code) ? TypeError : Error, code, message, resolutionError);
  return subject === undefined
    ? error
    : Object.assign(error, { [code === 'ERR_INVALID_PACKAGE_CONFIG' ? 'cause' : 'url']: subject });
}

export function codeOf(error: unknown): string | undefined {
  return (error as CodedError | undefined)?.code;
}

/** Changes an error's message, also where its stack shows it. */
export function reword(error: Error, message: string): void {
  if (typeof error.stack === 'string') error.stack = error.stack.replace(`: ${error.message}`, () => `: ${message}`);
  error.message = message;
}

export const unknownBuiltin = defineError(
  Error,
  'ERR_UNKNOWN_BUILTIN_MODULE',
  (name: string) => `No such built-in module: ${name}`,
);

/** `manifest` is the package.json that alone makes the file an ES module. */
export const requireOfModule = defineError(
  Error,
  'ERR_REQUIRE_ESM',
  (file: string, parent?: string | null, manifest?: string) => {
    const name = file.slice(file.lastIndexOf('/') + 1);
    const dynamic = 'dynamic import() which is available in all CommonJS modules';
    if (file.endsWith('.mjs'))
      return `require() of ES Module ${file} not supported.\nInstead change the require of ${file} to a ${dynamic}.`;
    const advice = manifest
      ? `${name} is treated as an ES module file as it is a .js file whose nearest parent package.json contains "type": ` +
        '"module" which declares all .js files in that package scope as ES modules.\nInstead either rename ' +
        `${name} to end in .cjs, change the requiring code to use ${dynamic}, or change "type": "module" to "type": ` +
        `"commonjs" in ${manifest} to treat all .js files as CommonJS (using .mjs for all ES modules instead).\n`
      : `Instead change the require of ${name} in ${parent} to a ${dynamic}.`;
    return `require() of ES Module ${file}${parent ? ` from ${parent}` : ''} not supported.\n${advice}`;
  },
);

export const requireOfAsyncModule = defineError(
  Error,
  'ERR_REQUIRE_ASYNC_MODULE',
  (file: string, parent?: string | null) =>
    'require() cannot be used on an ESM graph with top-level await. Use import() instead. To see where the top-level ' +
    `await comes from, use --experimental-print-required-tla.${parent ? `\n  From ${parent} ` : ''}\n  Requiring ${file} `,
);

export const requireCycle = defineError(
  Error,
  'ERR_REQUIRE_CYCLE_MODULE',
  (what: string, parent?: string | null) => `Cannot ${what} in a cycle.${parent ? ` (from ${parent})` : ''}`,
);

export const unknownExtension = defineError(
  TypeError,
  'ERR_UNKNOWN_FILE_EXTENSION',
  (extension: string, file: string) => `Unknown file extension "${extension}" for ${file}`,
);

export const unknownFormat = defineError(
  RangeError,
  'ERR_UNKNOWN_MODULE_FORMAT',
  (format: unknown, url: string) => `Unknown module format: ${format} for URL ${url}`,
);

export const unsupportedScheme = defineError(
  Error,
  'ERR_UNSUPPORTED_ESM_URL_SCHEME',
  (protocol: string) =>
    `Only URLs with a scheme in: file and data are supported by the default ESM loader. Received protocol '${protocol}'`,
);

export const attributeMissing = defineError(
  TypeError,
  'ERR_IMPORT_ATTRIBUTE_MISSING',
  (url: string, type: string) => `Module "${url}" needs an import attribute of "type: ${type}"`,
);

export const attributeIncompatible = defineError(
  TypeError,
  'ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE',
  (url: string, type: string) => `Module "${url}" is not of type "${type}"`,
);

export const attributeUnsupported = defineError(
  TypeError,
  'ERR_IMPORT_ATTRIBUTE_UNSUPPORTED',
  (key: string, value: string) => `Import attribute "${key}" with value "${value}" is not supported`,
);

export const noSourcePhase = defineError(
  SyntaxError,
  'ERR_SOURCE_PHASE_NOT_DEFINED',
  (url: string) => `Source phase import object is not defined for module ${url}`,
);

export const evalCannotPrint = defineError(Error, 'ERR_EVAL_ESM_CANNOT_PRINT', '--print cannot be used with ESM input');

export const inputTypeNotAllowed = defineError(
  Error,
  'ERR_INPUT_TYPE_NOT_ALLOWED',
  '--input-type can only be used with string input via --eval, --print, or STDIN',
);

export const typesInDependency = defineError(
  Error,
  'ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING',
  (file: string) => `Stripping types is currently unsupported for files under node_modules, for "${file}"`,
);
