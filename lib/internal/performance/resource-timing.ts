// The times of fetched resources (W3C Resource Timing).

import { defineInterface } from '../../whatwg/webidl.ts';
import { setImmediate } from '../loop/immediates.ts';
import { kPermit } from '../symbols.ts';
import { PerformanceEntry } from './entry.ts';
import { publish, timeline } from './observer.ts';

export type FetchTiming = Record<string, number> & { finalConnectionTimingInfo?: Record<string, unknown> };

type Body = { contentType?: string; contentEncoding?: string };

/** What the standard counts for a response's headers. */
const HEADER_BYTES = 300;

function fieldsOf(
  timing: FetchTiming,
  initiatorType: unknown,
  cacheMode: unknown,
  responseStatus: unknown,
  deliveryType: unknown,
  body?: Body,
) {
  const connection = timing.finalConnectionTimingInfo;
  return {
    initiatorType,
    nextHopProtocol: connection?.ALPNNegotiatedProtocol,
    workerStart: timing.finalServiceWorkerStartTime,
    redirectStart: timing.redirectStartTime,
    redirectEnd: timing.redirectEndTime,
    fetchStart: timing.postRedirectStartTime,
    domainLookupStart: connection?.domainLookupStartTime,
    domainLookupEnd: connection?.domainLookupEndTime,
    connectStart: connection?.connectionStartTime,
    connectEnd: connection?.connectionEndTime,
    secureConnectionStart: connection?.secureConnectionStartTime,
    requestStart: timing.finalNetworkRequestStartTime,
    finalResponseHeadersStart: timing.finalNetworkResponseStartTime,
    firstInterimResponseStart: timing.firstInterimNetworkResponseStartTime ?? 0,
    responseStart: timing.firstInterimNetworkResponseStartTime || timing.finalNetworkResponseStartTime,
    responseEnd: timing.endTime,
    transferSize: cacheMode === 'local' ? 0 : (cacheMode === 'validated' ? 0 : timing.encodedBodySize) + HEADER_BYTES,
    encodedBodySize: timing.encodedBodySize,
    decodedBodySize: timing.decodedBodySize,
    deliveryType,
    responseStatus,
    renderBlockingStatus: timing.renderBlocking ? 'blocking' : 'non-blocking',
    contentType: body?.contentType ?? '',
    contentEncoding: body?.contentEncoding ?? '',
  };
}

export class PerformanceResourceTiming extends PerformanceEntry {
  readonly #fields: Record<string, unknown>;

  constructor(permit: unknown = undefined, url = '', start = 0, end = 0, fields = {}) {
    super(permit, url, 'resource', start, end - start);
    this.#fields = fields;
  }

  override toJSON(): object {
    return { ...super.toJSON(), ...this.#fields };
  }

  static {
    for (const name of Object.keys(fieldsOf({}, '', '', 0, ''))) {
      const get = function (this: PerformanceResourceTiming) {
        return this.#fields[name];
      };
      Object.defineProperty(this.prototype, name, { get, configurable: true });
    }
  }
}
defineInterface(PerformanceResourceTiming);

export const resourceBuffer = { size: 250, onFull: () => {} };
/** Entries that wait for a listener to make room. */
const overflow: PerformanceEntry[] = [];

function offerRoom(): void {
  for (let moved = 1; moved > 0 && overflow.length > 0;) {
    const { length } = overflow;
    if (timeline.resource!.length >= resourceBuffer.size) resourceBuffer.onFull();
    timeline.resource!.push(...overflow.splice(0, Math.max(resourceBuffer.size - timeline.resource!.length, 0)));
    moved = length - overflow.length;
  }
  overflow.length = 0;
}

export function markResourceTiming(
  timing: FetchTiming,
  url: string,
  initiatorType: unknown,
  _global: unknown,
  cacheMode: unknown,
  body: Body | undefined,
  status: unknown,
  deliveryType: unknown = '',
): PerformanceResourceTiming {
  const fields = fieldsOf(timing, initiatorType, cacheMode, status, deliveryType, body);
  const entry = new PerformanceResourceTiming(kPermit, url, timing.startTime, timing.endTime, fields);
  publish(entry);
  if (overflow.length === 0 && timeline.resource!.length < resourceBuffer.size) timeline.resource!.push(entry);
  else if (overflow.push(entry) === 1) setImmediate(offerRoom);
  return entry;
}
