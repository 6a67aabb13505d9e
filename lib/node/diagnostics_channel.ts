import { Channel, channel, hasSubscribers, subscribe, unsubscribe } from '../internal/diagnostics/channel.ts';
import { BoundedChannel, boundedChannel, tracingChannel } from '../internal/diagnostics/tracing.ts';

export { type Channel, channel, tracingChannel };

export default {
  channel,
  hasSubscribers,
  subscribe,
  tracingChannel,
  unsubscribe,
  boundedChannel,
  Channel,
  BoundedChannel,
};
