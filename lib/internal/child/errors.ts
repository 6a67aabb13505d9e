import { defineError } from '../errors/coded.ts';
import defer * as inspection from '../inspect/inspect.ts';

export const channelClosed = defineError(Error, 'ERR_IPC_CHANNEL_CLOSED', 'Channel closed');
export const alreadyDisconnected = defineError(Error, 'ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected');
export const secondChannel = defineError(Error, 'ERR_IPC_ONE_PIPE', 'Child process can have only one IPC pipe');
export const channelInSyncCall = defineError(Error, 'ERR_IPC_SYNC_FORK', 'IPC cannot be used with synchronous forks');

export const channelRequired = defineError(
  Error,
  'ERR_CHILD_PROCESS_IPC_REQUIRED',
  "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio",
);

export const outputTooLong = defineError(RangeError, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER', (stream: string) => {
  return `${stream} maxBuffer length exceeded`;
});

export const inputInAsyncCall = defineError(TypeError, 'ERR_INVALID_SYNC_FORK_INPUT', (input: unknown) => {
  return `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: ${inspection.inspect(input)}`;
});
