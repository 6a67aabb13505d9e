import { convertALPNProtocols } from '../internal/tls/alpn.ts';
import { getCACertificates, setDefaultCACertificates } from '../internal/tls/authorities.ts';
import { connect } from '../internal/tls/client.ts';
import { getCiphers, SecureContext } from '../internal/tls/context.ts';
import { Server } from '../internal/tls/server.ts';
import { settings } from '../internal/tls/settings.ts';
import { TLSSocket } from '../internal/tls/socket.ts';

function createServer(...values: ConstructorParameters<typeof Server>): Server {
  return new Server(...values);
}

const tls = Object.assign(settings, {
  getCiphers,
  /** None, since certificates are not compressed. */
  getCertificateCompressionAlgorithms: (): string[] => [],
  getCACertificates,
  setDefaultCACertificates,
  convertALPNProtocols,
  SecureContext,
  TLSSocket,
  Server,
  createServer,
  connect,
});
Object.defineProperty(tls, 'rootCertificates', { enumerable: true, get: () => getCACertificates('bundled') });

export default tls;
