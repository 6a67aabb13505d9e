// v8.queryObjects. V8 offers the search only through its debugger.

import { inspect } from '../inspect/inspect.ts';
import { connectDirectly } from '../inspector/agent.ts';
import { warnExperimental } from '../process/warnings.ts';
import { validateFunction, validateObject, validateOneOf } from '../validators.ts';

type Remote = { objectId: string };

const objectGroup = 'rondo:queryObjects';
/** The debugger and the library pass values through this global, for the length of one search. */
const SLOT = `globalThis[Symbol.for('${objectGroup}')]`;

let command: ReturnType<typeof connectDirectly> | undefined;

function findHeirs(prototype: object): object[] {
  const key = Symbol.for(objectGroup);
  command ??= connectDirectly();
  Reflect.set(globalThis, key, prototype);
  try {
    const { objectId } = command('Runtime.evaluate', { expression: SLOT, objectGroup }).result as Remote;
    const found = command('Runtime.queryObjects', { prototypeObjectId: objectId, objectGroup }).objects as Remote;
    command('Runtime.callFunctionOn', {
      objectId: found.objectId,
      functionDeclaration: `function () { ${SLOT} = this; }`,
    });
    return Reflect.get(globalThis, key);
  } finally {
    Reflect.deleteProperty(globalThis, key);
    command('Runtime.releaseObjectGroup', { objectGroup });
  }
}

export function queryObjects(Class: unknown, options: { format?: string } = {}): number | string[] {
  validateFunction(Class, 'constructor');
  validateObject(options, 'options');
  const format = options.format || 'count';
  validateOneOf(format, 'options.format', ['count', 'summary']);
  warnExperimental('v8.queryObjects()');
  const heirs = Object(Class.prototype) === Class.prototype ? findHeirs(Class.prototype) : [];
  return format === 'count' ? heirs.length : heirs.map((heir) => inspect(heir, { depth: 0 }));
}
