// The chains of asynchronous hooks.

import { defineError } from '../../errors/coded.ts';
import { invalidArgType, invalidArgValue, invalidReturnValue } from '../../errors/common.ts';
import { warnOnce } from '../../process/warnings.ts';
import { validateObject, validateString } from '../../validators.ts';
import defer * as urls from '../../../whatwg/url.ts';
import type { Attributes } from '../esm/attributes.ts';
import { loadByDefault, resolveForHooks } from '../esm/defaults.ts';
import {
  type Hook,
  type LoadContext,
  type Loaded,
  type ResolveContext,
  type Resolved,
  type Step,
  invalidProperty,
  isSource,
} from '../hooks.ts';

const chainIncomplete = defineError(
  Error,
  'ERR_LOADER_CHAIN_INCOMPLETE',
  (hook: string) =>
    `"${hook}" did not call the next hook in its chain and did not explicitly signal a short circuit. If this is ` +
    "intentional, include `shortCircuit: true` in the hook's return.",
);

interface Chain<Context, Outcome> {
  /** The hook registered last runs first. */
  hooks: { run: Hook<Context, Promise<Outcome>>; url: string }[];
  name: string;
  /** What hooks know the next one as. */
  nextName: string;
  last: Step<Context, Outcome>;
  checkSubject(subject: unknown, caller: string): void;
  checkOutcome(outcome: Outcome, hook: string): void;
}

async function runChain<Context extends object, Outcome extends { shortCircuit?: boolean }>(
  chain: Chain<Context, Outcome>,
  subject: string,
  context: Context,
): Promise<Outcome> {
  const { hooks, name, nextName } = chain;
  let hasEnded = false;
  let latest = '';
  aliasAssertions(context);
  const step =
    (index: number, caller: string) =>
    async (subject: string, changes?: Partial<Context>): Promise<Outcome> => {
      chain.checkSubject(subject, caller);
      if (changes) validateObject(changes, `${caller} context`);
      Object.assign(context, changes);
      const hook = hooks[index];
      if (hook === undefined) {
        hasEnded = true;
        return chain.last(subject, context);
      }
      const label = (latest = `${hook.url} '${name}'`);
      const next = Object.defineProperty(step(index - 1, `${label} hook's ${nextName}()`), 'name', { value: nextName });
      const outcome = await (0, hook.run)(subject, context, next);
      if (typeof outcome !== 'object' || outcome === null)
        throw invalidReturnValue('an object', `${label} hook's ${nextName}()`, outcome);
      hasEnded ||= outcome.shortCircuit === true;
      return outcome;
    };
  const outcome = await step(hooks.length - 1, name)(subject);
  if (!hasEnded) throw chainIncomplete(latest);
  chain.checkOutcome(outcome, `${hooks.at(-1)?.url} '${name}'`);
  return outcome;
}

function warnOfAssertions(): void {
  warnOnce('Use `importAttributes` instead of `importAssertions`', 'ExperimentalWarning');
}

/** Older hooks know import attributes by their former name. */
function aliasAssertions(context: { importAttributes?: unknown }): void {
  Object.defineProperty(context, 'importAssertions', {
    get() {
      warnOfAssertions();
      return context.importAttributes;
    },
    set(attributes) {
      warnOfAssertions();
      context.importAttributes = attributes;
    },
  });
}

const isUrl = (text: unknown) => typeof text === 'string' && urls.URL.canParse(text);

const resolving: Chain<ResolveContext, Resolved> = {
  hooks: [],
  name: 'resolve',
  nextName: 'nextResolve',
  last: resolveForHooks,
  checkSubject: (specifier, caller) => validateString(specifier, `${caller} specifier`),
  checkOutcome({ url, format, importAttributes }, hook) {
    if (!isUrl(url)) throw invalidProperty('a URL string', hook, 'url', url);
    if (importAttributes != null && typeof importAttributes !== 'object')
      throw invalidProperty('an object', hook, 'importAttributes', importAttributes);
    if (format != null && typeof format !== 'string') throw invalidProperty('a string', hook, 'format', format);
  },
};

const loading: Chain<LoadContext, Loaded> = {
  hooks: [],
  name: 'load',
  nextName: 'nextLoad',
  last(url, context) {
    const loaded = loadByDefault(url, context);
    // Without a source, the module is left to `require` and whatever patches it.
    return loaded.format === 'commonjs' && url.startsWith('file:') ? { ...loaded, source: null } : loaded;
  },
  checkSubject(url, caller) {
    if (typeof url !== 'string') throw invalidArgType(`${caller} url`, 'a URL string', url);
    if (!isUrl(url)) throw invalidArgValue(`${caller} url`, url, 'should be a URL string');
  },
  checkOutcome({ format, source, responseURL }, hook) {
    if (responseURL !== undefined && !isUrl(responseURL))
      throw invalidProperty('undefined or a fully resolved URL string', hook, 'responseURL', responseURL);
    if (format != null && typeof format !== 'string') throw invalidProperty('a string', hook, 'format', format);
    if (source != null && !isSource(source))
      throw invalidProperty('a string, an ArrayBuffer, or a TypedArray', hook, 'source', source);
  },
};

export function addHooks({ resolve, load }: Record<string, unknown>, url: string): void {
  if (resolve) resolving.hooks = [...resolving.hooks, { run: resolve as Hook<ResolveContext, Promise<Resolved>>, url }];
  if (load) loading.hooks = [...loading.hooks, { run: load as Hook<LoadContext, Promise<Loaded>>, url }];
}

export async function resolve(specifier: string, context: ResolveContext): Promise<Resolved> {
  const resolved: Resolved & { importAssertions?: Attributes } = await runChain(resolving, specifier, context);
  const { url, format, importAttributes, importAssertions } = resolved;
  if (importAssertions && !importAttributes) warnOfAssertions();
  return { url, format, importAttributes: importAttributes ?? importAssertions };
}

export async function load(url: string, context: LoadContext): Promise<Loaded> {
  const { format, source, responseURL } = await runChain(loading, url, context);
  return { format, source, responseURL };
}
