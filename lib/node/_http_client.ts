import { ClientRequest } from '../internal/http/client-request.ts';

export default { ClientRequest };
