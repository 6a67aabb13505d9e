// Refuses requests that another site made a browser send.

import { invalidArgValue } from '../../internal/errors/common.ts';
import { httpError } from '../errors.ts';
import { type Request, headerOf } from '../request.ts';

export type CrossSiteOptions = boolean | { trustedOrigins?: string[]; except?: (req: Request) => unknown };

const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);

function isFromHere(req: Request, origin: string | undefined): boolean {
  const site = headerOf(req, 'sec-fetch-site');
  if (site !== undefined) return site === 'same-origin' || site === 'none';
  // Browsers send that only to secure origins. With neither header, the client is no browser.
  if (origin === undefined) return true;
  const [scheme, host] = origin.toLowerCase().split('://');
  const own = (req.host ?? headerOf(req, 'host'))?.toLowerCase().replace(scheme === 'https' ? /:443$/ : /:80$/, '');
  return host !== undefined && host === own && (scheme === 'https' || !req.secure);
}

/** Gives a function that gives the error for a request, if it is to be refused. */
export function crossSiteGuard(options: CrossSiteOptions): (req: Request) => Error | undefined {
  if (options === false) return () => undefined;
  const { trustedOrigins = [], except } = options === true ? {} : options;
  for (const origin of trustedOrigins) {
    if (!/^[a-z][\w+.-]*:\/\/[^/?#A-Z]+$/.test(origin))
      throw invalidArgValue('options.csrf.trustedOrigins', origin, "must hold origins such as 'https://example.com'");
  }
  return (req) => {
    if (SAFE_METHODS.has(req.method!)) return undefined;
    const origin = headerOf(req, 'origin');
    if (isFromHere(req, origin) || trustedOrigins.includes(origin!) || except?.(req)) return undefined;
    return httpError(403, `cross-site ${req.method} request refused`, {
      type: 'request.cross.site',
      code: 'EBADCSRFTOKEN',
    });
  };
}
