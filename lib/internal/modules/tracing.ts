// The diagnostics channels `module.require` and `module.import`.

import { isInternalLoaded } from '../bootstrap/loader.ts';
import defer * as diagnostics from '../diagnostics/tracing.ts';

const channels: Record<string, diagnostics.TracingChannel | undefined> = Object.create(null);

/** The channel, if it has subscribers. Nobody can have subscribed before the public module is loaded. */
export function listenersOf(name: 'module.require' | 'module.import'): diagnostics.TracingChannel | undefined {
  if (!isInternalLoaded('node/diagnostics_channel')) return undefined;
  const channel = (channels[name] ??= diagnostics.tracingChannel(name));
  return channel.hasSubscribers ? channel : undefined;
}
