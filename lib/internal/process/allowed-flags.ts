// process.allowedNodeEnvironmentFlags.

import * as native from 'binding:process';

const bare = (flag: string) => flag.replace(/^--?/, '');

/** A set that cannot be changed, and finds a flag however it is spelled. */
class NodeEnvironmentFlagsSet extends Set<string> {
  readonly #names: Set<string>;

  constructor(flags: string[]) {
    super();
    for (const flag of flags) super.add(flag);
    this.#names = new Set([...flags, ...flags.map(bare)]);
  }

  override add(): this {
    return this;
  }

  override delete(): boolean {
    return false;
  }

  override clear(): void {}

  override has(flag: unknown): boolean {
    if (typeof flag !== 'string') return false;
    return this.#names.has((flag.startsWith('-') ? flag.replace(/=.*/s, '') : flag).replaceAll('_', '-'));
  }
}

export function listAllowedFlags(): ReadonlySet<string> {
  return Object.freeze(new NodeEnvironmentFlagsSet(native.allowedFlags()));
}
