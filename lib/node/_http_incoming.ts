import { IncomingMessage } from '../internal/http/incoming.ts';

export default { IncomingMessage };
