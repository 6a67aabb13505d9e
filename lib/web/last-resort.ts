// The answer when no handler gave one.

import defer * as consoles from '../internal/console/global.ts';
import { STATUS_CODES } from '../internal/http/status-codes.ts';
import type { HttpError } from './errors.ts';
import { dropContent } from './headers.ts';
import type { Request } from './request.ts';
import type { Response } from './response.ts';
import { kSettings } from './settings.ts';
import { escapeHtml, escapeUrl, pathOf } from './text.ts';

const isFailure = (status: unknown): status is number =>
  Number.isInteger(status) && (status as number) >= 400 && (status as number) < 600;

/** For a fault that no handler will hear of. */
export function logError(res: Response, error: unknown): void {
  if (res[kSettings]?.values.env !== 'test') consoles.console.error(error);
}

export function lastResort(req: Request, res: Response, failure: unknown): void {
  const error = (failure || undefined) as Partial<HttpError> | undefined;
  const status = error === undefined ? 404 : ([error.status, error.statusCode, res.statusCode].find(isFailure) ?? 500);
  if (status >= 500) logError(res, error);
  if (res.headersSent || res.writableEnded) {
    // Only a broken connection tells the client that what it has is not whole.
    if (error !== undefined && !res.writableEnded) res.destroy();
    return;
  }
  let text = STATUS_CODES[status] ?? String(status);
  if (error === undefined) text = `Cannot ${req.method} ${escapeUrl(pathOf(req.originalUrl ?? req.url))}`;
  else if (res[kSettings]?.digest.isDevelopment) text = String(error.stack ?? error);
  else if (error.expose === true && error.message) text = error.message;

  dropContent(res);
  for (const name of ['etag', 'last-modified', 'expires', 'cache-control', 'content-disposition', 'content-language'])
    res.removeHeader(name);
  res.statusCode = status;
  res.statusMessage = undefined;
  if (status === (error?.status ?? error?.statusCode)) {
    for (const [name, value] of Object.entries(error?.headers ?? {})) res.setHeader(name, value);
  }
  res.setHeader('Content-Security-Policy', "default-src 'none'");
  res.setHeader('X-Content-Type-Options', 'nosniff');
  res.setHeader('Content-Type', 'text/html; charset=utf-8');
  res.end(
    `<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Error</title>\n<pre>${escapeHtml(text)}</pre>\n</html>\n`,
  );
}
