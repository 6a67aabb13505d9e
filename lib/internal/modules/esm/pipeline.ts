// The way of each import: through the hooks of `registerHooks`, those of `register`, and the defaults.

import {
  type LoadContext,
  type Loaded,
  type ResolveContext,
  type Resolved,
  loadChain,
  resolveChain,
} from '../hooks.ts';
import { settings } from '../settings.ts';
import type { Attributes } from './attributes.ts';
import { loadByDefault, resolveForHooks, resolveUrl } from './defaults.ts';

/** Each gives a promise only if the caller `canWait`. */
export interface AsyncHooks {
  resolve(specifier: string, context: ResolveContext, canWait: boolean): Resolved | Promise<Resolved>;
  load(url: string, context: LoadContext, canWait: boolean): Loaded | Promise<Loaded>;
  register(specifier: string, parentURL: string, data: unknown, transferList?: unknown[]): void;
}

export const registered = { hooks: undefined as AsyncHooks | undefined };

/** While one graph loads, the modules of a folder share what their specifiers resolve to. */
const answersByFolder = new Map<string, Map<string, string>>();
let lastAsker: string | undefined;
let lastAnswers: Map<string, string> | undefined;

export function forgetAnswers(): void {
  answersByFolder.clear();
  lastAsker = lastAnswers = undefined;
}

function answersFor(parentURL: string | undefined): Map<string, string> | undefined {
  if (!parentURL?.startsWith('file:') || /[?#]/.test(parentURL)) return undefined;
  const folder = parentURL.slice(0, parentURL.lastIndexOf('/'));
  return answersByFolder.get(folder) ?? answersByFolder.set(folder, new Map()).get(folder);
}

function resolveOnce(specifier: string, parentURL: string | undefined): string {
  if (parentURL !== lastAsker) lastAnswers = answersFor((lastAsker = parentURL));
  const answers = lastAnswers;
  let url = answers?.get(specifier);
  if (url === undefined) {
    url = resolveUrl(specifier, parentURL);
    answers?.set(specifier, url);
  }
  return url;
}

export function resolveImport(
  specifier: string,
  parentURL: string | undefined,
  importAttributes: Attributes,
  canWait: boolean,
): Resolved | Promise<Resolved> {
  const { hooks } = registered;
  if (!settings.hasHooks && !hooks)
    return { url: resolveOnce(specifier, parentURL), format: undefined, importAttributes };
  const context = { conditions: settings.importConditions.split('\0'), importAttributes, parentURL };
  if (hooks && resolveChain.hooks.length === 0) return hooks.resolve(specifier, context, canWait);
  return resolveChain.run(
    specifier,
    context,
    hooks ? (...step) => hooks.resolve(...step, false) as Resolved : resolveForHooks,
  );
}

export function loadImport(url: string, context: LoadContext, canWait: boolean): Loaded | Promise<Loaded> {
  const { hooks } = registered;
  if (loadChain.hooks.length === 0)
    return hooks ? hooks.load(url, context, canWait) : loadByDefault(url, context, true);
  context.conditions = settings.importConditions.split('\0');
  return loadChain.run(url, context, hooks ? (...step) => hooks.load(...step, false) as Loaded : loadByDefault);
}
