// The `http2` entries of PerformanceObserver.

import { now } from '../performance/clock.ts';
import { observerCounts, reportSpan } from '../performance/observed.ts';

export class SessionTiming {
  readonly start = now();
  pingRTT = 0;
  streamCount = 0;
  maxConcurrentStreams = 0;
  streamTime = 0;

  static ifObserved(): SessionTiming | undefined {
    return observerCounts.http2 > 0 ? new SessionTiming() : undefined;
  }

  report(isServer: boolean, [framesSent, framesReceived, bytesRead, bytesWritten]: number[]): void {
    const { pingRTT, streamCount, maxConcurrentStreams } = this;
    const streamAverageDuration = this.streamTime / Math.max(streamCount, 1);
    const type = isServer ? 'server' : 'client';
    const detail = {
      framesReceived,
      framesSent,
      maxConcurrentStreams,
      pingRTT,
      streamAverageDuration,
      streamCount,
      type,
    };
    reportSpan('Http2Session', 'http2', this.start, { bytesRead, bytesWritten, ...detail });
  }
}

export class StreamTiming {
  private readonly start = now();
  private readonly session: SessionTiming;
  private readonly detail = {
    id: 0,
    bytesRead: 0,
    bytesWritten: 0,
    timeToFirstByte: 0,
    timeToFirstByteSent: 0,
    timeToFirstHeader: 0,
  };

  constructor(session: SessionTiming, id: number, concurrent: number) {
    this.session = session;
    this.detail.id = id;
    session.streamCount++;
    session.maxConcurrentStreams = Math.max(session.maxConcurrentStreams, concurrent);
  }

  noteHeaders(): void {
    this.detail.timeToFirstHeader ||= now() - this.start;
  }

  noteRead(length: number): void {
    this.detail.bytesRead += length;
    this.detail.timeToFirstByte ||= now() - this.start;
  }

  noteWritten(length: number): void {
    this.detail.bytesWritten += length;
    this.detail.timeToFirstByteSent ||= now() - this.start;
  }

  report(): void {
    this.session.streamTime += now() - this.start;
    reportSpan('Http2Stream', 'http2', this.start, this.detail);
  }
}
