import defer * as pooling from '../internal/http/agent.ts';
import defer * as clientOptions from '../internal/http/client-options.ts';
import defer * as client from '../internal/http/client-request.ts';
import { defineLazy } from '../internal/lazy.ts';
import defer * as agents from '../internal/tls/https-agent.ts';
import defer * as servers from '../internal/tls/https-server.ts';

function createServer(...values: ConstructorParameters<typeof servers.Server>): servers.Server {
  return new servers.Server(...values);
}

function request(first?: unknown, second?: unknown, third?: unknown): client.ClientRequest {
  const [options, callback] = clientOptions.gatherArguments(first, second, third);
  return new client.ClientRequest({ ...options, _defaultAgent: https.globalAgent }, callback);
}

function get(first?: unknown, second?: unknown, third?: unknown): client.ClientRequest {
  const outgoing = request(first, second, third);
  outgoing.end();
  return outgoing;
}

// Many packages require this module and never use it.
const https = { createServer, get, request } as {
  createServer: typeof createServer;
  get: typeof get;
  request: typeof request;
  Agent: typeof agents.Agent;
  Server: typeof servers.Server;
  globalAgent: agents.Agent;
};
defineLazy(https, 'Agent', () => agents.Agent);
defineLazy(https, 'Server', () => servers.Server);
defineLazy(https, 'globalAgent', () => new agents.Agent(pooling.globalAgentOptions() as agents.AgentOptions));

export default https;
