import { Domain, active, entered } from '../internal/async/domain.ts';

const createDomain = (): Domain => new Domain();

export default {
  Domain,
  create: createDomain,
  createDomain,
  get active(): Domain | null {
    return active();
  },
  get _stack(): readonly Domain[] {
    return entered();
  },
};
