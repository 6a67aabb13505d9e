import { illegalConstructor, invalidThis } from '../internal/errors/common.ts';
import defer * as system from '../internal/os/os.ts';
import { process } from '../internal/process/process.ts';
import defer * as webLocks from './locks.ts';
import { defineInterface } from './webidl.ts';

let languages: readonly string[] | undefined;

function checked<T>(receiver: unknown, value: T): T {
  if (receiver !== navigator) throw invalidThis('Navigator');
  return value;
}

export class Navigator {
  constructor() {
    throw illegalConstructor();
  }

  get hardwareConcurrency(): number {
    return checked(this, system.os.availableParallelism());
  }

  get locks(): object {
    return checked(this, webLocks.locks);
  }

  get language(): string {
    return this.languages[0];
  }

  get languages(): readonly string[] {
    return checked(this, (languages ??= Object.freeze([new Intl.Collator().resolvedOptions().locale])));
  }

  /** Packages tell Node from browsers and other runtimes by this. */
  get userAgent(): string {
    return checked(this, `Node.js/${Number.parseInt(process.version.slice(1))}`);
  }

  get platform(): string {
    return checked(this, process.platform === 'darwin' ? 'MacIntel' : `${system.os.type()} ${system.os.machine()}`);
  }
}

defineInterface(Navigator);

export const navigator: Navigator = Object.create(Navigator.prototype);
