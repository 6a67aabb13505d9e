import { errorCodes } from '../../internal/dns/constants.ts';
import {
  getDefaultResultOrder,
  promiseLookup,
  promiseLookupService,
  setDefaultResultOrder,
} from '../../internal/dns/lookup.ts';
import { resolversWithPromises } from '../../internal/dns/resolver.ts';

export default {
  lookup: promiseLookup,
  lookupService: promiseLookupService,
  getDefaultResultOrder,
  setDefaultResultOrder,
  ...errorCodes,
  ...resolversWithPromises,
};
