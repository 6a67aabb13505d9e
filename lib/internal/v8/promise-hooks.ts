// v8.promiseHooks. V8 calls a hook only while one is set.

import * as native from 'binding:heap';
import { invalidArgType } from '../errors/common.ts';
import { reportUncaught } from '../loop/uncaught.ts';
import { isAsyncFunction } from '../util/types.ts';

const STAGES = ['init', 'before', 'after', 'settled'] as const;

type Stage = (typeof STAGES)[number];
export type PromiseHook = (promise: Promise<unknown>, parent?: Promise<unknown>) => void;

/** Each list is replaced rather than changed, so that a hook may stop itself. */
const hooks: Record<Stage, readonly PromiseHook[]> = { init: [], before: [], after: [], settled: [] };

function dispatcher(listed: readonly PromiseHook[]): PromiseHook | undefined {
  if (listed.length <= 1) return listed[0];
  return (promise, parent) => {
    const errors = [];
    for (const hook of listed) {
      try {
        hook(promise, parent);
      } catch (error) {
        errors.push(error);
      }
    }
    for (const error of errors) reportUncaught(error);
  };
}

function replace(stage: Stage, listed: readonly PromiseHook[]): void {
  hooks[stage] = listed;
  native.setPromiseHooks(...STAGES.map((each) => dispatcher(hooks[each])));
}

function add(stage: Stage, hook: PromiseHook): () => void {
  if (typeof hook !== 'function' || isAsyncFunction(hook)) throw invalidArgType(`${stage}Hook`, 'Function', hook);
  replace(stage, [...hooks[stage], hook]);
  return () => {
    const index = hooks[stage].indexOf(hook);
    if (index >= 0) replace(stage, hooks[stage].toSpliced(index, 1));
  };
}

export const promiseHooks = {
  createHook(given: Partial<Record<Stage, PromiseHook>> = {}): () => void {
    const stops = STAGES.flatMap((stage) => (given[stage] ? [add(stage, given[stage])] : []));
    return () => stops.forEach((stop) => stop());
  },
  onInit: (hook: PromiseHook) => add('init', hook),
  onBefore: (hook: PromiseHook) => add('before', hook),
  onAfter: (hook: PromiseHook) => add('after', hook),
  onSettled: (hook: PromiseHook) => add('settled', hook),
};
