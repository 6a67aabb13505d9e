import { defineLazyGetter } from '../internal/lazy.ts';
import { clearImmediate, setImmediate } from '../internal/loop/immediates.ts';
import { clearInterval, clearTimeout, setInterval, setTimeout } from '../internal/loop/timers.ts';
import defer * as promises from './timers/promises.ts';

const timers = { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval };
defineLazyGetter(timers, 'promises', () => promises.default);

export default timers;
