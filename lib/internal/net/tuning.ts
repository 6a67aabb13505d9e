// The options of a TCP socket, remembered so that they can be set before it has a descriptor.

import { errnoError } from '../errors/system.ts';
import { validateInt32, validateNumber } from '../validators.ts';
import type { StreamHandle } from './handle.ts';

export interface TuningOptions {
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  typeOfService?: number;
}

const wholeSeconds = (ms: number) => Math.trunc(ms / 1000) | 0;

export function keepAliveSeconds({ keepAliveInitialDelay: delay }: TuningOptions): number {
  if (delay === undefined) return 0;
  validateNumber(delay, 'options.keepAliveInitialDelay');
  return Math.max(wholeSeconds(delay), 0);
}

export class Tuning {
  noDelay: boolean;
  keepAlive: boolean;
  idleSeconds: number;
  intervalSeconds: number | undefined = undefined;
  probes: number | undefined = undefined;
  typeOfService: number | undefined;

  constructor(options: TuningOptions) {
    this.noDelay = Boolean(options.noDelay);
    this.keepAlive = Boolean(options.keepAlive);
    this.idleSeconds = keepAliveSeconds(options);
    if (options.typeOfService !== undefined) validateInt32(options.typeOfService, 'options.typeOfService', 0, 255);
    this.typeOfService = options.typeOfService;
  }

  setNoDelay(handle: StreamHandle | null, enable: boolean): void {
    if (enable !== this.noDelay) handle?.setNoDelay?.(enable);
    this.noDelay = enable;
  }

  setKeepAlive(handle: StreamHandle | null, enable: boolean, idleMs: number, intervalMs?: number, probes?: number) {
    const [idle, interval] = [wholeSeconds(idleMs), intervalMs === undefined ? undefined : wholeSeconds(intervalMs)];
    const isSame = idle === this.idleSeconds && interval === this.intervalSeconds && probes === this.probes;
    if (enable === this.keepAlive && (isSame || !enable)) return;
    this.keepAlive = enable;
    this.idleSeconds = idle;
    this.intervalSeconds = interval;
    this.probes = probes;
    handle?.setKeepAlive?.(enable, idle, interval, probes);
  }

  setTypeOfService(handle: StreamHandle | null, value: number): void {
    const status = handle?.setTypeOfService?.(value);
    if (status) throw errnoError(status, 'setTypeOfService');
    this.typeOfService = value;
  }

  /** Sets on a new descriptor whatever differs from the system's defaults. */
  applyTo(handle: StreamHandle): void {
    if (this.noDelay) handle.setNoDelay?.(true);
    if (this.keepAlive) handle.setKeepAlive?.(true, this.idleSeconds, this.intervalSeconds, this.probes);
    if (this.typeOfService !== undefined) handle.setTypeOfService?.(this.typeOfService);
  }
}
