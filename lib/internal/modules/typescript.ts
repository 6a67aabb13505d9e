// Runs TypeScript by erasing its types. Positions stay, so stack traces need no source map.

import * as native from 'binding:modules';
import { codedError } from '../errors/coded.ts';
import { validateBoolean, validateObject, validateOneOf, validateString } from '../validators.ts';
import { typesInDependency } from './errors.ts';
import { isInDependency, withoutBom } from './formats.ts';
import { settings } from './settings.ts';
import { warnExperimental } from '../process/warnings.ts';

export function strip(source: string, filename: string): string {
  const outcome = native.stripTypes(source);
  if (typeof outcome === 'string') return outcome;
  const [isUnsupported, message, before = ''] = outcome;
  const error = codedError(
    SyntaxError,
    `ERR_${isUnsupported ? 'UNSUPPORTED' : 'INVALID'}_TYPESCRIPT_SYNTAX`,
    message,
    strip,
  );
  const lines = before.split('\n');
  const lead = lines.at(-1)!;
  const line = lead + /.*/.exec(source.slice(before.length))![0];
  error.stack = `${filename}:${lines.length}\n${line}\n${lead.replace(/[^\t]/g, ' ')}^\n\n${error.stack}`;
  throw error;
}

export function stripFile(source: string, filename: string): string {
  if (isInDependency(filename)) throw typesInDependency(filename);
  // A debugger takes the comment as the sign that the code is generated.
  return (
    strip(withoutBom(source), filename) +
    (settings.isInspected ? `\n\n//# sourceURL=${native.pathToUrl(filename)}` : '')
  );
}

export function stripTypeScriptTypes(code: unknown, options: unknown = {}): string {
  warnExperimental('stripTypeScriptTypes');
  validateString(code, 'code');
  validateObject(options, 'options');
  const { mode = 'strip', sourceMap = false, sourceUrl = '' } = options as Record<string, unknown>;
  validateOneOf(mode, 'options.mode', ['strip']);
  validateBoolean(sourceMap, 'options.sourceMap');
  validateOneOf(sourceMap, 'options.sourceMap', [false, undefined]);
  validateString(sourceUrl, 'options.sourceUrl');
  return strip(code, sourceUrl) + (sourceUrl && `\n\n//# sourceURL=${sourceUrl}`);
}
