export function availableParallelism(): number;
export function cpus(): [model: string, megahertz: number, times: number[]][];
export function freeMemory(): number;
export function totalMemory(): number;
export function loadAverages(): number[];
export function uptime(): number;
export function names(): [system: string, host: string, release: string, version: string, machine: string];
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
