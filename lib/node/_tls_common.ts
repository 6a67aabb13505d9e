import { createSecureContext, SecureContext } from '../internal/tls/context.ts';
import { warnDeprecated } from '../internal/util/deprecate.ts';

warnDeprecated('The _tls_common module is deprecated. Use `node:tls` instead.', 'DEP0192');

export default { SecureContext, createSecureContext };
