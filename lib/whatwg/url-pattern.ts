// URLPattern.

import { codedError } from '../internal/errors/coded.ts';
import { wrongType } from '../internal/errors/common.ts';
import { kInspect } from '../internal/symbols.ts';
import { URL } from './url.ts';
import {
  canonical,
  compileProtocol,
  type ComponentName,
  COMPONENTS,
  componentsOf,
  DEFAULT_PORTS,
  type Init,
  matchesSpecialScheme,
  PLAIN,
  resolveInit,
} from './url-pattern/canonical.ts';
import { compile, type Component } from './url-pattern/component.ts';
import { splitPattern } from './url-pattern/split.ts';
import { invalidPattern } from './url-pattern/tokens.ts';
import { defineInterface, inspectAs, type InspectionOptions } from './webidl.ts';

type Components = Record<ComponentName, Component>;
type Input = string | Init;

function toInput(value: unknown): Input {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' && value !== undefined) throw wrongType('Input must be an object or a string');
  const init: Init = {};
  for (const name of [...COMPONENTS, 'baseURL'] as const) {
    const member = (value as Init | undefined)?.[name];
    if (member !== undefined) init[name] = `${member}`.toWellFormed();
  }
  return init;
}

function compileAll(input: Input, baseURL: string | undefined, ignoreCase: boolean): Components {
  const init = typeof input === 'string' ? { ...splitPattern(input), baseURL } : input;
  const isAnchored = typeof input === 'string' ? (baseURL ?? init.protocol) !== undefined : baseURL === undefined;
  if (!isAnchored) throw invalidPattern();
  const resolved = resolveInit(init, true);
  const text = (name: ComponentName) => resolved[name] ?? '*';
  if (DEFAULT_PORTS.get(text('protocol')) === text('port')) resolved.port = '';
  const protocol = compileProtocol(text('protocol'));
  const cased = { ...PLAIN, ignoreCase };
  const isIpv6 = text('hostname').length > 1 && /^[{\\]?\[/.test(text('hostname'));
  return {
    protocol,
    username: compile(text('username'), PLAIN, canonical.username),
    password: compile(text('password'), PLAIN, canonical.password),
    hostname: compile(text('hostname'), { ...PLAIN, delimiter: '.' }, isIpv6 ? canonical.ipv6 : canonical.hostname),
    port: compile(text('port'), PLAIN, canonical.port),
    pathname: matchesSpecialScheme(protocol)
      ? compile(text('pathname'), { delimiter: '/', lead: '/', ignoreCase }, canonical.pathname)
      : compile(text('pathname'), cased, canonical.opaquePath),
    search: compile(text('search'), cased, canonical.search),
    hash: compile(text('hash'), cased, canonical.hash),
  };
}

/** The components of what is to be matched; `undefined` if it is no URL. */
function subjectOf(input: Input, baseURL: unknown): Init | undefined {
  if (baseURL !== undefined && typeof baseURL !== 'string') throw wrongType('baseURL must be a string');
  if (typeof input === 'string') {
    const url = URL.parse(input, baseURL);
    return url ? componentsOf(url) : undefined;
  }
  if (baseURL !== undefined)
    throw codedError(TypeError, 'ERR_OPERATION_FAILED', 'A base URL cannot be given with an object');
  try {
    return resolveInit(input, false);
  } catch {
    return undefined;
  }
}

let componentsIn: (pattern: unknown) => Components;

function groupsOf(names: string[], match: RegExpExecArray): object {
  // Most components are a lone wildcard, and a literal is many times faster to make.
  if (names.length === 1) return names[0] === '0' ? { 0: match[1] } : { [names[0]]: match[1] };
  return names.length === 0 ? {} : Object.fromEntries(names.map((group, index) => [group, match[index + 1]]));
}

export class URLPattern {
  #components: Components;

  static {
    componentsIn = (pattern) => {
      if (typeof pattern === 'object' && pattern !== null && #components in pattern) return pattern.#components;
      throw new TypeError('Illegal invocation');
    };
  }

  constructor(input: unknown = undefined, ...rest: unknown[]) {
    const given = toInput(input);
    const [baseURL, options] = typeof rest[0] === 'string' || rest.length > 1 ? rest : [undefined, rest[0]];
    if (baseURL !== undefined && typeof baseURL !== 'string') throw wrongType('second argument must be a string');
    if (options !== undefined && typeof options !== 'object') throw wrongType('options must be an object');
    const ignoreCase = Boolean((options as { ignoreCase?: unknown } | undefined)?.ignoreCase);
    try {
      this.#components = compileAll(given, baseURL, ignoreCase);
    } catch {
      throw invalidPattern();
    }
  }

  get hasRegExpGroups(): boolean {
    return Object.values(componentsIn(this)).some((component) => component.hasRegExpGroups);
  }

  test(input: unknown = undefined, baseURL: unknown = undefined): boolean {
    const components = componentsIn(this);
    const subject = subjectOf(toInput(input), baseURL);
    return subject !== undefined && COMPONENTS.every((name) => components[name].matcher.test(subject[name] ?? ''));
  }

  exec(input: unknown = undefined, baseURL: unknown = undefined): object | null {
    const components = componentsIn(this);
    const given = toInput(input);
    const subject = subjectOf(given, baseURL);
    if (subject === undefined) return null;
    const result: Record<string, unknown> = { inputs: baseURL === undefined ? [given] : [given, baseURL] };
    for (const name of COMPONENTS) {
      const { matcher, names } = components[name];
      const match = matcher.exec(subject[name] ?? '');
      if (match === null) return null;
      result[name] = { groups: groupsOf(names, match), input: match.input };
    }
    return result;
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    const texts = COMPONENTS.map((name) => [name, componentsIn(this)[name].text]);
    return inspectAs(this, { ...Object.fromEntries(texts), hasRegExpGroups: this.hasRegExpGroups }, depth, options);
  }
}

for (const name of COMPONENTS) {
  Object.defineProperty(URLPattern.prototype, name, {
    configurable: true,
    get(this: unknown): string {
      return componentsIn(this)[name].text;
    },
  });
}
defineInterface(URLPattern);
