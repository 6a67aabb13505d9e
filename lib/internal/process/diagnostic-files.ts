import { process, thread } from './process.ts';

let named = 0;

/** `Heap.20270102.093000.PID.THREAD.001.heapsnapshot`, in local time. */
export function diagnosticFileName(prefix: string, extension: string): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const stamp = local.slice(0, 19).replace(/[-:]/g, '').replace('T', '.');
  return [prefix, stamp, process.pid, thread.id, `${++named}`.padStart(3, '0'), extension].join('.');
}
