import { Readable } from '../stream/readable.ts';
import type { Session } from './session.ts';

/** A session's events, both as objects to read and as events to listen for. */
export class TestsStream extends Readable {
  constructor(session: Session) {
    super({ objectMode: true, highWaterMark: Number.MAX_SAFE_INTEGER });
    session.listeners.push((event) => {
      if (event !== undefined) this.emit(event.type, event.data);
      this.push(event === undefined ? null : Object.setPrototypeOf({ ...event }, null));
    });
  }

  override _read(): void {}
}
