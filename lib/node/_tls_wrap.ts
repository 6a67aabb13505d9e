import { warnDeprecated } from '../internal/util/deprecate.ts';
import tls from './tls.ts';

warnDeprecated('The _tls_wrap module is deprecated. Use `node:tls` instead.', 'DEP0192');

const { TLSSocket, Server, createServer, connect } = tls;

export default { TLSSocket, Server, createServer, connect };
