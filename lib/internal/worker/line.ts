// One end of the control port between a worker and its parent.

import type { MessagePort } from './ports.ts';
import type { Notice, StreamName } from './protocol.ts';

export class Line {
  readonly port: MessagePort;
  readonly onData: Partial<Record<StreamName, (chunk: string | Uint8Array | null) => void>> = {};
  readonly onRead: Partial<Record<StreamName, (amount: number) => void>> = {};
  /** Whatever waits for the other end, and so keeps this thread alive. */
  readonly #holders = new Set<string>();

  /** `listener` hears of each notice first, so that it can open the stream that one is for. */
  constructor(port: MessagePort, listener: (notice: Notice) => void) {
    this.port = port;
    port.on('message', (notice: Notice) => {
      listener(notice);
      if (notice[0] === 'read') this.onRead[notice[1]]?.(notice[2]);
      else if (notice[0] === 'data') for (const chunk of notice[2]) this.onData[notice[1]]?.(chunk);
    });
    port.unref();
  }

  send(notice: Notice, transfer?: object[]): void {
    this.port.postMessage(notice, transfer);
  }

  hold(holder: string, isHolding: boolean): void {
    if (isHolding) this.#holders.add(holder);
    else this.#holders.delete(holder);
    if (this.#holders.size > 0) this.port.ref();
    else this.port.unref();
  }
}
