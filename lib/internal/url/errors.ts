import { type CodedError, defineError, errorFrom } from '../errors/coded.ts';

/** Its message leaves out the input, which may hold a secret. */
export function invalidUrl(input: string, base?: string): CodedError {
  const error = Object.assign(errorFrom(invalidUrl, TypeError, 'Invalid URL'), { code: 'ERR_INVALID_URL', input });
  return base === undefined ? error : Object.assign(error, { base });
}

export const invalidScheme = defineError(TypeError, 'ERR_INVALID_URL_SCHEME', (scheme: string) => {
  return `The URL must be of scheme ${scheme}`;
});

export const invalidFileHost = defineError(TypeError, 'ERR_INVALID_FILE_URL_HOST', (platform: string) => {
  return `File URL host must be "localhost" or empty on ${platform}`;
});

export const invalidFilePath = defineError(TypeError, 'ERR_INVALID_FILE_URL_PATH', (why: string) => {
  return `File URL path ${why}`;
});
