import { OutgoingMessage } from '../internal/http/outgoing.ts';
import { validateHeaderName, validateHeaderValue } from '../internal/http/validation.ts';

export default { OutgoingMessage, validateHeaderName, validateHeaderValue };
