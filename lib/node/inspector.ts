import { engineExtras } from '../internal/bootstrap/loader.ts';
import { unbuiltMembers } from '../internal/errors/common.ts';
import defer * as server from '../internal/inspector/server.ts';
import { Session } from '../internal/inspector/session.ts';

export default {
  open: (port?: unknown, host?: unknown, wait?: unknown) => server.open(port, host, wait),
  close: () => server.close(),
  url: () => server.url(),
  waitForDebugger: () => server.waitForDebugger(),
  console: engineExtras.console,
  Session,
  Network: unbuiltMembers(
    'inspector.Network',
    'requestWillBeSent responseReceived loadingFinished loadingFailed dataSent dataReceived webSocketCreated webSocketClosed webSocketHandshakeResponseReceived',
  ),
  NetworkResources: unbuiltMembers('inspector.NetworkResources', 'put'),
  DOMStorage: unbuiltMembers(
    'inspector.DOMStorage',
    'domStorageItemAdded domStorageItemRemoved domStorageItemUpdated domStorageItemsCleared registerStorage',
  ),
};
