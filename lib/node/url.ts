import * as native from 'binding:url';
import { missingArgs } from '../internal/errors/common.ts';
import { defineLazy } from '../internal/lazy.ts';
import { fileURLToPath, fileURLToPathBuffer, pathToFileURL } from '../internal/url/file.ts';
import { format, parse, resolve, resolveObject, Url } from '../internal/url/legacy.ts';
import { urlToHttpOptions } from '../internal/url/options.ts';
import defer * as patterns from '../whatwg/url-pattern.ts';
import { URL, URLSearchParams } from '../whatwg/url.ts';

/** Empty if the text is no valid host. */
function toHostname(domain: unknown): string {
  // The setter keeps the old host if it refuses the new, so two old ones tell a refusal from a match.
  const [one, other] = ['ws://a', 'ws://b'].map((href) => Object.assign(new URL(href), { hostname: domain }).hostname);
  return one === other ? one : '';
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
