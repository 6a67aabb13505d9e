export { MessageChannel, MessagePort } from '../internal/worker/ports.ts';
export { BroadcastChannel } from './messaging/broadcast-channel.ts';
