import * as native from 'binding:heap';
import { defineError } from '../internal/errors/coded.ts';
import { unbuilt } from '../internal/errors/common.ts';
import defer * as coverage from '../internal/inspector/coverage.ts';
import { overrideOption } from '../internal/options.ts';
import defer * as snapshots from '../internal/v8/heap-snapshot.ts';
import defer * as profiles from '../internal/v8/profiles.ts';
import { promiseHooks } from '../internal/v8/promise-hooks.ts';
import defer * as queries from '../internal/v8/query-objects.ts';
import * as serializers from '../internal/v8/serializers.ts';
import * as statistics from '../internal/v8/statistics.ts';
import { validateString } from '../internal/validators.ts';

const notBuilding = defineError(
  Error,
  'ERR_NOT_BUILDING_SNAPSHOT',
  'Operation cannot be invoked when not building startup snapshot',
);

function needsSnapshotBuild(): never {
  throw notBuilding();
}

function profileHandle(kind: profiles.ProfileKind) {
  const stop = profiles.startProfile(kind);
  return { stop, [Symbol.dispose]: (): void => void stop() };
}

export default {
  ...serializers,
  ...statistics,
  cachedDataVersionTag: (): number => native.versionTag(),
  getHeapSnapshot: (options?: object) => snapshots.getHeapSnapshot(options),
  writeHeapSnapshot: (filename?: string, options?: object) => snapshots.writeHeapSnapshot(filename, options),
  setFlagsFromString(flags: string): void {
    validateString(flags, 'flags');
    // V8 would abort even for an exception that is captured.
    const forEngine = flags.replace(/--(no[-_]?)?abort[-_]on[-_]uncaught[-_]exception/g, (_, isOff?: string) => {
      overrideOption('--abort-on-uncaught-exception', !isOff);
      return '';
    });
    native.setFlags(forEngine);
  },
  isStringOneByteRepresentation(content: string): boolean {
    validateString(content, 'content');
    return native.isOneByte(content);
  },
  promiseHooks,
  startupSnapshot: {
    addDeserializeCallback: needsSnapshotBuild,
    addSerializeCallback: needsSnapshotBuild,
    setDeserializeMainFunction: needsSnapshotBuild,
    isBuildingSnapshot: (): boolean => false,
  },
  takeCoverage: (): void => coverage.takeCoverage(),
  stopCoverage: (): void => coverage.stopCoverage(),
  getCppHeapStatistics: unbuilt('v8.getCppHeapStatistics'),
  queryObjects: (Class: unknown, options?: object) => queries.queryObjects(Class, options),
  setHeapProfileNearHeapLimit: unbuilt('v8.setHeapProfileNearHeapLimit'),
  setHeapSnapshotNearHeapLimit: unbuilt('v8.setHeapSnapshotNearHeapLimit'),
  startCpuProfile: () => profileHandle('cpu'),
  startHeapProfile: () => profileHandle('heap'),
};
