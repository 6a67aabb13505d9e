import { unbuilt } from '../internal/errors/common.ts';
import defer * as histograms from '../internal/performance/histogram.ts';
import { eventLoopUtilization } from '../internal/performance/node-timing.ts';
import { timerify } from '../internal/performance/timerify.ts';
import * as web from '../whatwg/performance.ts';

export default {
  ...web,
  monitorEventLoopDelay: (options?: object) => histograms.monitorEventLoopDelay(options),
  eventLoopUtilization,
  timerify,
  createHistogram: (options?: object) => histograms.createHistogram(options),
  createSlidingWindowHistogram: unbuilt('perf_hooks.createSlidingWindowHistogram'),
  importHistogram: unbuilt('perf_hooks.importHistogram'),
  // V8's numbers for the kinds and flags of a collection.
  constants: {
    NODE_PERFORMANCE_GC_MAJOR: 4,
    NODE_PERFORMANCE_GC_MINOR: 1,
    NODE_PERFORMANCE_GC_MINOR_MARK_SWEEP: 2,
    NODE_PERFORMANCE_GC_INCREMENTAL: 8,
    NODE_PERFORMANCE_GC_WEAKCB: 16,
    NODE_PERFORMANCE_GC_FLAGS_NO: 0,
    NODE_PERFORMANCE_GC_FLAGS_CONSTRUCT_RETAINED: 2,
    NODE_PERFORMANCE_GC_FLAGS_FORCED: 4,
    NODE_PERFORMANCE_GC_FLAGS_SYNCHRONOUS_PHANTOM_PROCESSING: 8,
    NODE_PERFORMANCE_GC_FLAGS_ALL_AVAILABLE_GARBAGE: 16,
    NODE_PERFORMANCE_GC_FLAGS_ALL_EXTERNAL_MEMORY: 32,
    NODE_PERFORMANCE_GC_FLAGS_SCHEDULE_IDLE: 64,
  },
};
