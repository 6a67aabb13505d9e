// Whether this process is a worker of `cluster` or of `rondo serve`. Tiny, since every `listen` asks.

let isWorker = false;

export function becomeClusterWorker(): void {
  isWorker = true;
}

export function isClusterWorker(): boolean {
  return isWorker;
}
