// Whether this process is a worker of `cluster` or of `rondo serve`. Tiny, since every `listen` asks.

let workerId: number | undefined;

export function becomeClusterWorker(id: number): void {
  workerId = id;
}

export function clusterWorkerId(): number | undefined {
  return workerId;
}

export function isClusterWorker(): boolean {
  return workerId !== undefined;
}
