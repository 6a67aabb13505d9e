// Ends the server sessions of a draining worker without losing a request (RFC 9113, 6.8).

import { setTimeout } from '../loop/timers.ts';
import { NO_ERROR } from './constants.ts';
import { type SessionCore, sessions } from './session-core.ts';

const HIGHEST_STREAM = 2 ** 31 - 1;
/** How long a client may stay silent, after all has been sent, in place of hanging up. */
const LINGER = 5000;

const warned = new WeakSet<SessionCore>();

/** Tells each client to send its next requests elsewhere. Those that arrive within `grace` ms are still served. */
export function drainSessions(grace: number): void {
  for (const core of sessions.values()) {
    if (!core.isServer || warned.has(core)) continue;
    warned.add(core);
    const { session } = core;
    const socket = core.socket!;
    if (!core.isClosed) session.goaway(NO_ERROR, HIGHEST_STREAM);
    setTimeout(() => session.close(), grace).unref();
    socket.once('finish', () => socket.setTimeout?.(LINGER, () => socket.destroy()));
  }
}
