import { isIP } from '../../internal/net/ip.ts';
import { Socket } from '../../internal/net/socket.ts';
import defer * as tls from '../../node/tls.ts';
import type { URL } from '../url.ts';

/** Opens a connection to the URL's host. What is written before `onReady` waits in the socket. */
export function dial(url: URL, onReady: () => void): Socket {
  const isSecure = url.protocol === 'https:' || url.protocol === 'wss:';
  const host = url.hostname.startsWith('[') ? url.hostname.slice(1, -1) : url.hostname;
  const address = { host, port: Number(url.port) || (isSecure ? 443 : 80) };
  const socket = isSecure
    ? (tls.default.connect({
        ...address,
        servername: isIP(host) ? undefined : host,
        ALPNProtocols: ['http/1.1'],
      }) as Socket)
    : new Socket().connect(address);
  return socket.setNoDelay(true).once(isSecure ? 'secureConnect' : 'connect', onReady);
}
