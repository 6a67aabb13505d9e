// BigPipe: the frame of a page goes at once, and each pagelet follows when its data is there.

import { invalidArgValue, invalidState } from '../../internal/errors/common.ts';
import { clearTimeout, setTimeout } from '../../internal/loop/timers.ts';
import { validateObject } from '../../internal/validators.ts';
import { logError } from '../last-resort.ts';
import type { Locals, Response } from '../response.ts';
import { escapeHtml, toMilliseconds } from '../text.ts';

interface Pagelet {
  /** The pagelet's name, by default. */
  view?: string;
  /** The view's data, a promise of it, or a function that gives either. */
  data?: unknown;
  /** HTML for when the data or the view fails. */
  fallback?: string;
  timeout?: number | string;
}

export type Pagelets = Record<string, Pagelet | (() => unknown) | PromiseLike<unknown>>;

const FALLBACK = '<p role="alert">This part could not be loaded.</p>';

/** Moves the template before the script into the slot of the same name. */
const PLACE =
  '{const s=document.currentScript,t=s.previousElementSibling;' +
  'for(const e of document.querySelectorAll("[data-pagelet]"))if(e.dataset.pagelet===t.dataset.for)' +
  '{e.replaceChildren(t.content.cloneNode(true));e.dataset.state=t.dataset.state;e.removeAttribute("aria-busy")}' +
  't.remove();s.remove()}';

function render(res: Response, view: string, locals: Locals): Promise<string> {
  return new Promise((resolve, reject) =>
    res.app.render(view, locals, (error, html) => (error ? reject(error) : resolve(html!))),
  );
}

/** The nonce that the response's policy asks of scripts. */
function nonceAttribute(res: Response, locals: Locals): string {
  const policy = String(res.getHeader('content-security-policy') ?? '');
  const sources = ['script-src-elem', 'script-src', 'default-src']
    .map((name) => new RegExp(`(?:^|[;,])\\s*${name}\\s([^;,]*)`, 'i').exec(policy)?.[1])
    .find((found) => found !== undefined);
  const nonce = /'nonce-([^']+)'/.exec(sources ?? '')?.[1] ?? locals.cspNonce ?? locals.nonce;
  if (sources !== undefined && !/'nonce-|'unsafe-inline'/.test(sources)) {
    throw invalidState("res.bigPipe() needs a 'nonce-...' in the script-src of the Content-Security-Policy");
  }
  return nonce === undefined ? '' : ` nonce="${escapeHtml(nonce)}"`;
}

/** Never rejects. */
async function produce(
  res: Response,
  name: string,
  pagelet: Pagelet,
  locals: Locals,
): Promise<[state: string, html: string]> {
  const { view = name, data, fallback = FALLBACK, timeout = '30s' } = pagelet;
  let timer;
  try {
    const wait = toMilliseconds(timeout, 'timeout');
    const late = new Promise<never>(
      (_, reject) => (timer = setTimeout(() => reject(new Error(`pagelet "${name}" took over ${wait} ms`)), wait)),
    );
    const loaded = await Promise.race([typeof data === 'function' ? data() : data, late]);
    return ['ready', await render(res, view, { ...locals, ...loaded, layout: false })];
  } catch (error) {
    logError(res, error);
    return ['failed', fallback];
  } finally {
    clearTimeout(timer);
  }
}

export async function streamPage(res: Response, view: string, pagelets: Pagelets, locals: Locals): Promise<void> {
  validateObject(pagelets, 'pagelets');
  // All start before the frame is rendered.
  const coming = Object.entries(pagelets).map(([name, given]) => {
    const pagelet = typeof given === 'function' || 'then' in given ? { data: given } : given;
    return { name, outcome: produce(res, name, pagelet, locals) };
  });
  const nonce = nonceAttribute(res, locals);
  const slot = (name: string, placeholder = '') => {
    if (!Object.hasOwn(pagelets, name)) throw invalidArgValue('name', name, 'is not one of the pagelets');
    return `<div data-pagelet="${escapeHtml(name)}" aria-busy="true">${placeholder}</div>`;
  };
  const frame = await render(res, view, { ...locals, pagelet: slot });
  const closing = Array.from(frame.matchAll(/<\/body\s*>/gi)).at(-1)?.index ?? frame.length;
  const send = (html: string) => {
    if (res.destroyed) return;
    res.write(html);
    res.flush?.();
  };
  if (!res.hasHeader('content-type')) res.type('html');
  // nginx would otherwise gather the whole page.
  res.setHeader('X-Accel-Buffering', 'no');
  send(frame.slice(0, closing));
  await Promise.all(
    coming.map(async ({ name, outcome }) => {
      const [state, html] = await outcome;
      send(
        `<template data-for="${escapeHtml(name)}" data-state="${state}">${html}</template><script${nonce}>${PLACE}</script>\n`,
      );
    }),
  );
  if (!res.destroyed) res.end(frame.slice(closing));
}
