import { ADDRCONFIG, ALL, errorCodes, V4MAPPED } from '../internal/dns/constants.ts';
import { getDefaultResultOrder, lookup, lookupService, setDefaultResultOrder } from '../internal/dns/lookup.ts';
import { resolversWithCallbacks } from '../internal/dns/resolver.ts';
import { defineLazyGetter } from '../internal/lazy.ts';
import defer * as promises from './dns/promises.ts';

const dns = {
  lookup,
  lookupService,
  getDefaultResultOrder,
  setDefaultResultOrder,
  ADDRCONFIG,
  ALL,
  V4MAPPED,
  ...errorCodes,
  ...resolversWithCallbacks,
};
defineLazyGetter(dns, 'promises', () => promises.default);

export default dns;
