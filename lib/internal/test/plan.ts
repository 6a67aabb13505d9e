import { clearTimeout, setTimeout } from '../loop/timers.ts';
import { testFailure } from './failure.ts';

/** The number of assertions and subtests that a test promises. */
export class Plan {
  readonly #expected: number;
  readonly #wait: boolean | number;
  #actual = 0;
  #onMet: (() => void) | undefined;

  constructor(expected: number, wait: boolean | number = false) {
    this.#expected = expected;
    this.#wait = wait;
  }

  count(): void {
    if (++this.#actual === this.#expected) this.#onMet?.();
  }

  check(): Promise<void> | undefined {
    if (this.#actual === this.#expected) return undefined;
    const wait = this.#wait;
    if (wait === false || this.#actual > this.#expected) {
      throw testFailure(`plan expected ${this.#expected} assertions but received ${this.#actual}`, 'testCodeFailure');
    }
    return new Promise((resolve, reject) => {
      const onTimeout = () => {
        const message =
          `plan timed out after ${wait}ms ` + `with ${this.#actual} assertions when expecting ${this.#expected}`;
        reject(testFailure(message, 'testTimeoutFailure'));
      };
      const timer = wait === true ? undefined : setTimeout(onTimeout, wait);
      this.#onMet = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
