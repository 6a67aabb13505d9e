import { ServerResponse } from '../internal/http/response.ts';
import { kConnectionsCheckingInterval, kServerResponse } from '../internal/http/server-state.ts';
import { Server, serveConnection } from '../internal/http/server.ts';
import { STATUS_CODES } from '../internal/http/status-codes.ts';

export default {
  STATUS_CODES,
  Server,
  ServerResponse,
  _connectionListener: serveConnection,
  kServerResponse,
  kConnectionsCheckingInterval,
};
