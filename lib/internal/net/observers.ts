// The diagnostics channels of net and dgram.

import { channel } from '../diagnostics/channel.ts';
import { tracingChannel } from '../diagnostics/tracing.ts';

export const clientSockets = channel('net.client.socket');
export const serverSockets = channel('net.server.socket');
export const datagramSockets = channel('udp.socket');
export const listens = tracingChannel('net.server.listen');
