export function availableParallelism(): number;
export function cpus(): [model: string, megahertz: number, times: number[]][];
export function freeMemory(): number;
export function totalMemory(): number;
export function loadAverages(): number[];
export function uptime(): number;
/** From 0: the system, the host, the release, the version and the hardware. */
export function name(which: number): string;
export function priority(pid: number): number;
export function setPriority(pid: number, priority: number): void;
export function user(): [uid: number, gid: number, name: ArrayBuffer, home: ArrayBuffer, shell?: ArrayBuffer];
export function interfaces(): [
  name: string,
  address: string,
  netmask: string,
  prefix: number,
  mac: string,
  isLoopback: boolean,
  scope: number | undefined,
][];
