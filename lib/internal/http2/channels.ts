// Where HTTP/2 publishes its diagnostics.

import { channel } from '../diagnostics/channel.ts';

function channelsOf(side: string) {
  const named = (event: string) => channel(`http2.${side}.stream.${event}`);
  return {
    created: named('created'),
    start: named('start'),
    error: named('error'),
    finish: named('finish'),
    close: named('close'),
  };
}

export const clientStreams = channelsOf('client');
export const serverStreams = channelsOf('server');
export const bodyChunkSent = channel('http2.client.stream.bodyChunkSent');
export const bodySent = channel('http2.client.stream.bodySent');
