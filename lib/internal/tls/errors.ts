import { asGiven, defineError } from '../errors/coded.ts';

export const badMethod = defineError(TypeError, 'ERR_TLS_INVALID_PROTOCOL_METHOD', asGiven);
export const badVersion = defineError(
  TypeError,
  'ERR_TLS_INVALID_PROTOCOL_VERSION',
  (given: unknown, bound: string) => {
    return `${JSON.stringify(given)} is not a valid ${bound} TLS protocol version`;
  },
);
export const versionConflict = defineError(
  TypeError,
  'ERR_TLS_PROTOCOL_VERSION_CONFLICT',
  (version: unknown, method: unknown) =>
    `TLS protocol version ${JSON.stringify(version)} conflicts with secureProtocol ${JSON.stringify(method)}`,
);
export const noEngines = defineError(
  Error,
  'ERR_CRYPTO_CUSTOM_ENGINE_NOT_SUPPORTED',
  'Custom engines not supported by this OpenSSL',
);
export const badContext = defineError(TypeError, 'ERR_TLS_INVALID_CONTEXT', 'context must be a SecureContext');
export const notEstablished = defineError(
  Error,
  'ERR_TLS_INVALID_STATE',
  'TLS socket connection must be securely established',
);
export const wrongName = defineError(Error, 'ERR_TLS_CERT_ALTNAME_INVALID', (reason: string) => {
  return `Hostname/IP does not match certificate's altnames: ${reason}`;
});
export const badAltNames = defineError(
  SyntaxError,
  'ERR_TLS_CERT_ALTNAME_FORMAT',
  'Invalid subject alternative name string',
);
export const weakDh = defineError(Error, 'ERR_TLS_DH_PARAM_SIZE', (bits: number) => {
  return `DH parameter size ${bits} is less than 2048`;
});
export const handshakeTimeout = defineError(Error, 'ERR_TLS_HANDSHAKE_TIMEOUT', 'TLS handshake timeout');
export const renegotiationAttack = defineError(
  Error,
  'ERR_TLS_SESSION_ATTACK',
  'TLS session renegotiation attack detected',
);
export const renegotiationDisabled = defineError(
  Error,
  'ERR_TLS_RENEGOTIATION_DISABLED',
  'TLS session renegotiation disabled for this socket',
);
export const nameRequired = defineError(
  Error,
  'ERR_TLS_REQUIRED_SERVER_NAME',
  '"servername" is required parameter for Server.addContext',
);
export const nameFromServer = defineError(
  Error,
  'ERR_TLS_SNI_FROM_SERVER',
  'Cannot issue SNI from a TLS server-side socket',
);
export const badPskHint = defineError(Error, 'ERR_TLS_PSK_SET_IDENTITY_HINT_FAILED', 'Failed to set PSK identity hint');
export const alpnConflict = defineError(
  TypeError,
  'ERR_TLS_ALPN_CALLBACK_WITH_PROTOCOLS',
  'The ALPNCallback and ALPNProtocols TLS options are mutually exclusive',
);
export const unofferedProtocol = defineError(
  TypeError,
  'ERR_TLS_ALPN_CALLBACK_INVALID_RESULT',
  (chosen: unknown, offered: string[]) =>
    `ALPN callback returned a value (${chosen}) that did not match any of the client's offered protocols (${offered.join(', ')})`,
);
export const tunnelFailed = defineError(Error, 'ERR_PROXY_TUNNEL', asGiven);
