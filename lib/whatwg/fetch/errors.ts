// The causes of a failed fetch. Programs tell them apart by the codes that Node gives them.

function define(name: string, code: string, usualMessage: string) {
  return (message = usualMessage) => Object.assign(new Error(message), { name, code });
}

export const socketClosed = define('SocketError', 'UND_ERR_SOCKET', 'other side closed');
export const connectTimeout = define('ConnectTimeoutError', 'UND_ERR_CONNECT_TIMEOUT', 'Connect Timeout Error');
export const headersTimeout = define('HeadersTimeoutError', 'UND_ERR_HEADERS_TIMEOUT', 'Headers Timeout Error');
export const bodyTimeout = define('BodyTimeoutError', 'UND_ERR_BODY_TIMEOUT', 'Body Timeout Error');
export const headersOverflow = define('HeadersOverflowError', 'UND_ERR_HEADERS_OVERFLOW', 'Headers Overflow Error');
export const invalidRequest = define('InvalidArgumentError', 'UND_ERR_INVALID_ARG', 'Invalid Argument Error');
export const lengthMismatch = define(
  'RequestContentLengthMismatchError',
  'UND_ERR_REQ_CONTENT_LENGTH_MISMATCH',
  'Request body length does not match content-length header',
);

export const fetchFailed = (cause: unknown) => {
  return new TypeError('fetch failed', { cause: typeof cause === 'string' ? new Error(cause) : cause });
};
