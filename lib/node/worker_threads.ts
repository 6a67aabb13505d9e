import { thread } from '../internal/process/process.ts';

export default {
  isInternalThread: false,
  get isMainThread(): boolean {
    return thread.id === 0;
  },
  get threadId(): number {
    return thread.id;
  },
  parentPort: null,
  workerData: null,
};
