// Evaluation that only V8's inspector can do: without side effects, or with `await` at the top level.

import * as native from 'binding:inspector';
import { connect, type Connection } from '../inspector/agent.ts';

export type Outcome = { value: unknown; isThrown: boolean };

interface Remote {
  objectId?: string;
  value?: unknown;
  unserializableValue?: string;
  description?: string;
}

interface Answer {
  result: Remote;
  exceptionDetails?: { exception: Remote };
  names: string[];
}

const PATIENCE_MS = 333;
const RECEIVER = 'rondo.repl.receiver';

export class Probe {
  readonly #connection: Connection;
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  readonly #receiverId: string | undefined;
  #lastId = 0;
  #contextId: number | undefined;
  #received: unknown;

  constructor(global: object) {
    this.#connection = connect(({ id, method, params, result }) => {
      if (method === 'Runtime.executionContextCreated' && global !== globalThis)
        this.#contextId = (params!.context as { id: number }).id;
      this.#waiting.get(id!)?.(result as unknown as Answer);
      this.#waiting.delete(id!);
    });
    this.#ask('Runtime.enable');
    if (global !== globalThis) native.addContext(global, 'REPL');
    this.#ask('Runtime.disable');
    // The inspector speaks of objects by their ids. Calling this function with an id gives the object itself.
    const key = Symbol.for(RECEIVER);
    Reflect.defineProperty(global, key, {
      value: (value: unknown) => void (this.#received = value),
      configurable: true,
    });
    const expression = `this[Symbol.for('${RECEIVER}')]`;
    this.#receiverId = this.#ask('Runtime.evaluate', { expression, contextId: this.#contextId })?.result.objectId;
    Reflect.deleteProperty(global, key);
  }

  #post(method: string, params: object, onAnswer: (answer: Answer) => void): void {
    this.#waiting.set(++this.#lastId, onAnswer);
    this.#connection.send({ id: this.#lastId, method, params });
  }

  #ask(method: string, params = {}): Answer | undefined {
    let found: Answer | undefined;
    this.#post(method, params, (answer) => (found = answer));
    return found;
  }

  #outcomeOf({ result, exceptionDetails }: Answer): Outcome {
    const { objectId, value, unserializableValue } = exceptionDetails?.exception ?? result;
    const call = {
      functionDeclaration: 'function (value) { this(value) }',
      arguments: [{ objectId, value, unserializableValue }],
    };
    this.#ask('Runtime.callFunctionOn', { objectId: this.#receiverId, ...call });
    this.#ask('Runtime.releaseObjectGroup', { objectGroup: 'repl' });
    return { value: this.#received, isThrown: exceptionDetails !== undefined };
  }

  /** `undefined` if the code has side effects or takes long. */
  peek(expression: string): Outcome | undefined {
    const limits = { throwOnSideEffect: true, timeout: PATIENCE_MS };
    const answer = this.#ask('Runtime.evaluate', {
      expression,
      contextId: this.#contextId,
      objectGroup: 'repl',
      ...limits,
    });
    const isRefused = answer?.exceptionDetails?.exception?.description?.startsWith('EvalError');
    return answer?.result === undefined || isRefused ? undefined : this.#outcomeOf(answer);
  }

  evaluateWithAwait(expression: string): Promise<Outcome> {
    const params = { expression, contextId: this.#contextId, objectGroup: 'repl', replMode: true };
    return new Promise((resolve) =>
      this.#post('Runtime.evaluate', params, (answer) => resolve(this.#outcomeOf(answer))),
    );
  }

  /** The names that `let`, `const` and `class` have declared. */
  lexicalNames(): string[] {
    return this.#ask('Runtime.globalLexicalScopeNames', { executionContextId: this.#contextId })?.names ?? [];
  }

  close(): void {
    this.#connection.close();
  }
}
