import { ByteCore } from './byte-core.ts';
import { Lease, type ReadableCore, type ReadRequest, ValueCore } from './readable-core.ts';
import { RESOLVED } from './support.ts';

/** Two streams with the chunks of one. Each branch of a byte stream gets memory of its own. */
export function tee(origin: ReadableCore, copyForSecond?: (chunk: unknown) => unknown): ReadableCore[] {
  const lease = new Lease(origin);
  const hasBytes = origin instanceof ByteCore;
  const copy = hasBytes ? (chunk: unknown) => (chunk as Uint8Array).slice() : copyForSecond;
  const branches: ReadableCore[] = [0, 1].map(() => (hasBytes ? new ByteCore() : new ValueCore({ highWaterMark: 1 })));
  const reasons: unknown[] = [undefined, undefined];
  const cancelled = Promise.withResolvers<void>();
  let attached = 2;
  let isReading = false;
  let readsAgain = false;
  let arrived: unknown;

  function failBoth(error: unknown): void {
    for (const branch of branches) branch.error(error);
  }

  function distribute(): void {
    const chunk = arrived;
    arrived = undefined;
    readsAgain = false;
    try {
      const second = copy && attached === 2 ? copy(chunk) : chunk;
      branches[0].enqueue(chunk);
      branches[1].enqueue(second);
    } catch (error) {
      failBoth(error);
      return cancelled.resolve(origin.cancel(error));
    }
    isReading = false;
    if (readsAgain) pull();
  }

  const request: ReadRequest = {
    // The wait lets an error that is already known reach the branches first.
    onChunk(chunk) {
      arrived = chunk;
      void RESOLVED.then(distribute);
    },
    onClose() {
      isReading = false;
      for (const branch of branches) {
        try {
          if (branch instanceof ByteCore) branch.end();
          else branch.close();
        } catch {
          // A partly filled element errors that branch alone.
        }
      }
      if (attached > 0) cancelled.resolve();
    },
    onError: () => void (isReading = false),
  };

  function pull(): void {
    if (isReading) return void (readsAgain = true);
    isReading = true;
    origin.read(request);
  }

  lease.closed.promise.catch((error) => {
    failBoth(error);
    if (attached > 0) cancelled.resolve();
  });
  return branches.map((branch, index) => {
    const cancel = (reason: unknown) => {
      reasons[index] = reason;
      if (--attached === 0) cancelled.resolve(origin.cancel(reasons));
      return cancelled.promise;
    };
    return branch.begin({ pull, cancel });
  });
}
