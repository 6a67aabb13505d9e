import { querystring } from '../internal/url/querystring.ts';

export default querystring;
