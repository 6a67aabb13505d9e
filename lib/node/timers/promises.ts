import { scheduler, setImmediate, setInterval, setTimeout } from '../../internal/loop/timer-promises.ts';

export default { setTimeout, setImmediate, setInterval, scheduler };
