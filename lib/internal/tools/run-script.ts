// `--run NAME`: a script of the nearest package.json.

import * as native from 'binding:process';
import fs from '../../node/fs.ts';
import { dirname, join } from '../path/posix.ts';
import { process } from '../process/process.ts';

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

function refuse(message: string): never {
  native.writeStandard(2, `${message}\n`);
  return process.exit(1) as never;
}

function foldersUpFrom(folder: string): string[] {
  return folder === '/' ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

function readScripts(manifest: string): Record<string, unknown> {
  let scripts;
  try {
    ({ scripts } = JSON.parse((fs.readFileSync(manifest, 'utf8') as string).trimStart()));
  } catch (error) {
    refuse(`Can't parse ${manifest}: ${(error as Error).message}`);
  }
  return typeof scripts === 'object' && scripts !== null
    ? scripts
    : refuse(`Can't find "scripts" field in ${manifest}`);
}

/** The shell takes this process's place, so signals and the exit status need no passing on. */
export function runScript(name: string): never {
  const folders = foldersUpFrom(process.cwd());
  const manifest = folders.map((folder) => join(folder, 'package.json')).find((path) => fs.existsSync(path));
  if (manifest === undefined) refuse(`Can't find package.json for directory ${process.cwd()}`);
  const scripts = readScripts(manifest);
  if (!Object.hasOwn(scripts, name)) {
    const list = Object.entries(scripts).map(([other, command]) => `\n  ${other}: ${command}`);
    refuse(`Missing script: "${name}" for ${manifest}\n\nAvailable scripts are:${list.join('')}`);
  }
  if (typeof scripts[name] !== 'string') refuse(`Script "${name}" is unexpectedly not a string for ${manifest}`);
  const tools = folders.map((folder) => join(folder, 'node_modules/.bin')).filter((path) => fs.existsSync(path));
  const PATH = [...tools, process.env.PATH].filter(Boolean).join(':');
  const variables = { ...process.env, PATH, NODE_RUN_SCRIPT_NAME: name, NODE_RUN_PACKAGE_JSON_PATH: manifest };
  const command = [scripts[name], ...process.argv.slice(1).map(quote)].join(' ');
  process.chdir(dirname(manifest));
  native.execve(
    '/bin/sh',
    ['/bin/sh', '-c', command],
    Object.entries(variables).map((pair) => pair.join('=')),
  );
}
