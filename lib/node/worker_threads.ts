import { wrongType } from '../internal/errors/common.ts';
import { defineLazy } from '../internal/lazy.ts';
import { thread } from '../internal/process/process.ts';
import defer * as cloning from '../internal/worker/cloning.ts';
import defer * as foreign from '../internal/worker/foreign-ports.ts';
import defer * as ports from '../internal/worker/ports.ts';
import { self, SHARE_ENV } from '../internal/worker/protocol.ts';
import defer * as threadMessages from '../internal/worker/thread-messages.ts';
import defer * as workers from '../internal/worker/worker.ts';
import defer * as webLocks from '../whatwg/locks.ts';
import defer * as broadcasts from '../whatwg/messaging/broadcast-channel.ts';

function toPort(given: unknown): ports.MessagePort {
  const port = ports.isPort(given) ? given : broadcasts.portOf(given);
  if (port) return port;
  throw wrongType('The "port" argument must be a MessagePort instance');
}

const workerThreads = {
  SHARE_ENV,
  markAsUncloneable: (value: unknown): void => cloning.markAsUncloneable(value),
  markAsUntransferable: (value: unknown): void => cloning.markAsUntransferable(value),
  isMarkedAsUntransferable: (value: unknown): boolean => cloning.isMarkedAsUntransferable(value),
  receiveMessageOnPort: (port: unknown) => ports.receiveNow(toPort(port)),
  postMessageToThread: (...values: Parameters<typeof threadMessages.postMessageToThread>) =>
    threadMessages.postMessageToThread(...values),
  moveMessagePortToContext: (port: unknown, context: object) => foreign.moveMessagePortToContext(toPort(port), context),
  getEnvironmentData: (key: unknown): unknown => self.environmentData.get(key),
  setEnvironmentData(key: unknown, value?: unknown): void {
    if (value === undefined) self.environmentData.delete(key);
    else self.environmentData.set(key, value);
  },
};

// Many programs want only `isMainThread`.
const onFirstUse = {
  isMainThread: () => thread.id === 0,
  isInternalThread: () => self.isInternal,
  threadId: () => thread.id,
  threadName: () => self.name,
  parentPort: () => self.parentPort,
  workerData: () => self.workerData,
  resourceLimits: () => self.resourceLimits,
  MessagePort: () => ports.MessagePort,
  MessageChannel: () => ports.MessageChannel,
  BroadcastChannel: () => broadcasts.BroadcastChannel,
  locks: () => webLocks.locks,
  Worker: () => workers.Worker,
};
for (const [name, make] of Object.entries(onFirstUse)) defineLazy(workerThreads, name, make);

export default workerThreads as typeof workerThreads & {
  [Name in keyof typeof onFirstUse]: ReturnType<(typeof onFirstUse)[Name]>;
};
