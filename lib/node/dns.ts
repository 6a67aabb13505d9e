import { ADDRCONFIG, ALL, errorCodes, V4MAPPED } from '../internal/dns/constants.ts';
import { getDefaultResultOrder, lookup, lookupService, setDefaultResultOrder } from '../internal/dns/lookup.ts';

const dns = {
  lookup,
  lookupService,
  getDefaultResultOrder,
  setDefaultResultOrder,
  ADDRCONFIG,
  ALL,
  V4MAPPED,
  ...errorCodes,
};

export default dns;
