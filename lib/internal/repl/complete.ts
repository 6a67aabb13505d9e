// Completion of commands, modules, names and properties. It runs no code that has side effects.

import * as native from 'binding:util';
import fs from '../../node/fs.ts';
import { builtinModules } from '../modules/builtins.ts';
import { Module } from '../modules/commonjs.ts';
import { workingFolder } from '../modules/main.ts';
import { resolve } from '../path/posix.ts';
import type { Completions } from '../readline/completion.ts';
import { isProxy } from '../util/types.ts';
import type { REPLServer } from './server.ts';

const KEYWORDS = `async await break case catch const continue debugger default delete do else export false finally for
  function if import in instanceof let new null return switch this
  throw true try typeof var void while with yield`.split(/\s+/);
const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const SPECIFIER = /\b(?:require|import)\s*\(\s*["'`]([\w@./:-]*)$/;
const FILE_ARGUMENT = /\bfs\.(?:promises\.)?[a-z]\w+\(\s*["'`]([^"'`]*)$/;
const OPENERS: Record<string, string | undefined> = { ')': '(', ']': '[', '"': '"', "'": "'", '`': '`' };

function entriesOf(folder: string, prefix: string): string[] {
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true }) as { name: string; isDirectory(): boolean }[];
    return entries.map((entry) => `${prefix}${entry.name}${entry.isDirectory() ? '/' : ''}`);
  } catch {
    return [];
  }
}

function modulesFor(stem: string): string[][] {
  const prefix = stem.slice(0, stem.lastIndexOf('/') + 1);
  if (/^[./]/.test(stem)) return [prefix === '' ? ['./', '../'] : entriesOf(resolve(prefix), prefix)];
  const installed = Module._nodeModulePaths(workingFolder()).flatMap((folder) =>
    entriesOf(resolve(folder, prefix), prefix),
  );
  const builtIn = builtinModules.flatMap((name) => (name.startsWith('node:') ? name : [name, `node:${name}`]));
  return [builtIn, installed.filter((name) => !name.startsWith(`${prefix}.`)).map((name) => name.replace(/\/$/, ''))];
}

/** The chain of names, calls and literals with which the text ends. */
function lastExpression(text: string): string {
  const open: string[] = [];
  let start = text.length;
  for (; start > 0; start--) {
    const sign = text[start - 1];
    if (sign === open.at(-1)) open.pop();
    else if (/["'`]/.test(open.at(-1) ?? '')) continue;
    else if (OPENERS[sign] !== undefined) open.push(OPENERS[sign]);
    else if (open.length === 0 && !/[\p{ID_Continue}$.]/u.test(sign) && !text.startsWith('?.', start - 1)) break;
  }
  return text.slice(start).replace(/^\.\.\./, '');
}

/** One group for the value and one for each of its prototypes, the value's last, where the eye is. */
function propertiesOf(value: unknown): string[][] {
  const groups: string[][] = [];
  for (
    let holder = value == null ? null : Object(value);
    holder !== null && !isProxy(holder);
    holder = Object.getPrototypeOf(holder)
  ) {
    groups.unshift(
      native.namedKeys(holder, true).filter((key): key is string => typeof key === 'string' && IDENTIFIER.test(key)),
    );
  }
  return groups;
}

function candidatesFor(server: REPLServer, line: string): [groups: string[][], stem: string] {
  const command = /^\s*\.(\w*)$/.exec(line)?.[1];
  if (command !== undefined) return [[Object.keys(server.commands)], command];
  const specifier = SPECIFIER.exec(line)?.[1];
  if (specifier !== undefined) return [modulesFor(specifier), specifier];
  const path = FILE_ARGUMENT.exec(line)?.[1];
  if (path !== undefined) {
    const nameAt = path.lastIndexOf('/') + 1;
    return [[entriesOf(resolve(path.slice(0, nameAt)), '')], path.slice(nameAt)];
  }
  const stem = lastExpression(line);
  const [, owner, dot] = /^(.+?)(\??\.)[\p{ID_Continue}$]*$/su.exec(stem) ?? [];
  if (owner !== undefined) {
    const outcome = server.probe.peek(`(${owner})`);
    const groups = outcome?.isThrown === false ? propertiesOf(outcome.value) : [];
    return [groups.map((names) => names.map((name) => owner + dot + name)), stem];
  }
  if (stem === '' ? line.trim() !== '' : !IDENTIFIER.test(stem)) return [[], line];
  return [
    [stem === '' ? [] : KEYWORDS, ...propertiesOf(server.probe.peek('this')?.value), server.probe.lexicalNames()],
    stem,
  ];
}

export function complete(server: REPLServer, line: string): Completions {
  const [groups, stem] = candidatesFor(server, line);
  const seen = new Set<string>();
  const isNew = (name: string) =>
    name.toLowerCase().startsWith(stem.toLowerCase()) && !seen.has(name) && seen.add(name);
  const kept = groups
    .toReversed()
    .map((names) => names.filter(isNew).sort())
    .filter((names) => names.length > 0);
  return [
    kept
      .reverse()
      .flatMap((names) => ['', ...names])
      .slice(1),
    stem,
  ];
}
