import { engineExtras } from '../internal/bootstrap/loader.ts';
import { notBuilt } from '../internal/errors/common.ts';

import defer * as server from '../internal/inspector/server.ts';
import { Session } from '../internal/inspector/session.ts';

function unbuiltDomain(domain: string, methods: string): object {
  const refuse = (method: string) => () => {
    throw notBuilt(`inspector.${domain}.${method}`);
  };
  return Object.fromEntries(methods.split(' ').map((method) => [method, refuse(method)]));
}

export default {
  open: (port?: unknown, host?: unknown, wait?: unknown) => server.open(port, host, wait),
  close: () => server.close(),
  url: () => server.url(),
  waitForDebugger: () => server.waitForDebugger(),
  console: engineExtras.console,
  Session,
  Network: unbuiltDomain(
    'Network',
    'requestWillBeSent responseReceived loadingFinished loadingFailed dataSent dataReceived webSocketCreated webSocketClosed webSocketHandshakeResponseReceived',
  ),
  NetworkResources: unbuiltDomain('NetworkResources', 'put'),
  DOMStorage: unbuiltDomain(
    'DOMStorage',
    'domStorageItemAdded domStorageItemRemoved domStorageItemUpdated domStorageItemsCleared registerStorage',
  ),
};
