import * as native from 'binding:url';
import { missingArgs } from '../internal/errors/common.ts';
import { defineLazy } from '../internal/lazy.ts';
import { fileURLToPath, fileURLToPathBuffer, pathToFileURL } from '../internal/url/file.ts';
import { format, parse, resolve, resolveObject, Url } from '../internal/url/legacy.ts';
import { urlToHttpOptions } from '../internal/url/options.ts';
import defer * as patterns from '../whatwg/url-pattern.ts';
import { FIELD, places, URLContext } from '../whatwg/url/context.ts';
import { URL, URLSearchParams } from '../whatwg/url.ts';

/** Empty if the text is no valid host. */
function toHostname(domain: string): string {
  const href = native.change('ws://a/', FIELD.hostname, domain, places);
  return href === undefined ? '' : new URLContext(href).hostname();
}

function domainToASCII(domain: unknown): string {
  if (arguments.length === 0) throw missingArgs('domain');
  return toHostname(`${domain}`);
}

function domainToUnicode(domain: unknown): string {
  if (arguments.length === 0) throw missingArgs('domain');
  return native.domainToUnicode(toHostname(`${domain}`));
}

const url = {
  Url,
  parse,
  resolve,
  resolveObject,
  format,
  URL,
  URLSearchParams,
  domainToASCII,
  domainToUnicode,
  pathToFileURL,
  fileURLToPath,
  fileURLToPathBuffer,
  urlToHttpOptions,
};
defineLazy(url, 'URLPattern', () => patterns.URLPattern);

export default url;
