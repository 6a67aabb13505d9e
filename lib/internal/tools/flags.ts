import { process } from '../process/process.ts';

/** This process's flags for a child, without some switches and without some options and their values. */
export function flagsWithout(switches: RegExp, options: RegExp): string[] {
  const kept: string[] = [];
  const words = process.execArgv.values();
  for (const word of words) {
    const name = word.split('=', 1)[0].replaceAll('_', '-');
    if (!options.test(name)) kept.push(...(switches.test(name) ? [] : [word]));
    else if (!word.includes('=')) words.next();
  }
  return kept;
}
