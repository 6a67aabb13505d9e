import defer * as pooling from '../internal/http/agent.ts';
import defer * as client from '../internal/http/client-request.ts';
import { IncomingMessage } from '../internal/http/incoming.ts';
import { OutgoingMessage } from '../internal/http/outgoing.ts';
import { defaultMaxHeaderSize, knownMethods } from '../internal/http/parser.ts';
import type { ProxyEnv } from '../internal/http/proxy.ts';
import { ServerResponse } from '../internal/http/response.ts';
import { Server, serveConnection } from '../internal/http/server.ts';
import { STATUS_CODES } from '../internal/http/status-codes.ts';
import { isValidHeaderName, isValidHeaderValue, validateHeaderName } from '../internal/http/validation.ts';
import { validateHeaderValue } from '../internal/http/validation.ts';
import { defineLazy, defineLazyGetter } from '../internal/lazy.ts';
import { process } from '../internal/process/process.ts';
import { validateInteger, validateObject } from '../internal/validators.ts';
import { proxyChoice } from '../whatwg/fetch/proxy-choice.ts';
import defer * as messages from '../whatwg/message-event.ts';
import defer * as sockets from '../whatwg/websocket.ts';
import defer * as masking from '../whatwg/websocket/mask.ts';
import defer * as https from './https.ts';

function createServer(...values: ConstructorParameters<typeof Server>): Server {
  return new Server(...values);
}

function request(url?: unknown, options?: unknown, callback?: unknown): client.ClientRequest {
  return new client.ClientRequest(url, options, callback);
}

function get(url?: unknown, options?: unknown, callback?: unknown): client.ClientRequest {
  return request(url, options, callback).end();
}

/** Parsers are too cheap to be pooled, so there are never any idle ones. */
function setMaxIdleHTTPParsers(max: number): void {
  validateInteger(max, 'max', 1);
}

/** Returns what puts the earlier agents back. */
function setGlobalProxyFromEnv(proxyEnv: ProxyEnv = process.env): () => void {
  validateObject(proxyEnv, 'proxyEnv');
  const options = { ...pooling.globalAgentOptions(), proxyEnv };
  const owners = [pooling.agents, https.default] as unknown as (typeof pooling.agents)[];
  const earlier = owners.map((owner) => owner.globalAgent);
  const install = (chosen: typeof earlier) => owners.forEach((owner, index) => (owner.globalAgent = chosen[index]));
  install(owners.map(({ Agent }) => new Agent(options)));
  const earlierEnv = proxyChoice.env;
  proxyChoice.env = proxyEnv;
  return () => {
    install(earlier);
    proxyChoice.env = earlierEnv;
  };
}

const http = {
  _connectionListener: serveConnection,
  STATUS_CODES,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  createServer,
  request,
  get,
  isValidHeaderName,
  isValidHeaderValue,
  validateHeaderName,
  validateHeaderValue,
  setGlobalProxyFromEnv,
  setMaxIdleHTTPParsers,
  get maxHeaderSize() {
    return defaultMaxHeaderSize();
  },
  get globalAgent() {
    return pooling.agents.globalAgent;
  },
  set globalAgent(agent) {
    pooling.agents.globalAgent = agent;
  },
};

defineLazy(http, 'METHODS', () => [...knownMethods()]);
defineLazy(http, 'Agent', () => pooling.Agent);
defineLazy(http, 'ClientRequest', () => client.ClientRequest);
defineLazy(http, 'websocketMask', () => masking.websocketMask);
defineLazy(http, 'websocketUnmask', () => masking.websocketUnmask);
defineLazyGetter(http, 'WebSocket', () => sockets.WebSocket);
defineLazyGetter(http, 'CloseEvent', () => sockets.CloseEvent);
defineLazyGetter(http, 'MessageEvent', () => messages.MessageEvent);

export default http;
