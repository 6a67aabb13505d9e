import { dlopen, errno, signals } from 'binding:constants';

const table = <T extends object>(entries: T): T => Object.assign(Object.create(null), entries);

export const constants = table({
  UV_UDP_REUSEADDR: 4,
  dlopen: table(dlopen),
  errno: table(errno),
  signals: Object.freeze(table(signals)),
  priority: table({
    PRIORITY_LOW: 19,
    PRIORITY_BELOW_NORMAL: 10,
    PRIORITY_NORMAL: 0,
    PRIORITY_ABOVE_NORMAL: -7,
    PRIORITY_HIGH: -14,
    PRIORITY_HIGHEST: -20,
  }),
});
