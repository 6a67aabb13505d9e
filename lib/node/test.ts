import { defineLazyGetter } from '../internal/lazy.ts';
import { register, withShorthands } from '../internal/test/context.ts';
import { currentSession } from '../internal/test/host.ts';
import defer * as tracking from '../internal/test/mock/tracker.ts';
import { declare, type Limits } from '../internal/test/options.ts';
import defer * as runner from '../internal/test/runner.ts';
import defer * as snapshots from '../internal/test/snapshots.ts';
import { type HookKind, running } from '../internal/test/tree.ts';

const scope = () => running.getStore()?.node ?? currentSession().root;
const declarer = (isSuite: boolean) =>
  withShorthands((parts, overrides) => scope().add(declare(parts, overrides), isSuite));
const hook = (kind: HookKind) => (fn: unknown, options?: Limits) => scope().addHook(kind, fn, options);

const test = declarer(false);
const suite = declarer(true);

Object.assign(test, {
  after: hook('after'),
  afterEach: hook('afterEach'),
  before: hook('before'),
  beforeEach: hook('beforeEach'),
  describe: suite,
  getTestContext: () => running.getStore()?.node.context,
  it: test,
  run: (options?: runner.RunOptions) => runner.run(options),
  suite,
  test,
  assert: { register },
});
defineLazyGetter(test, 'mock', () => new tracking.MockTracker());
defineLazyGetter(test, 'snapshot', () => snapshots.configuration);

export default test;
