// The text of a stack. V8 asks for it only when `stack` is first read.

interface Site {
  getFileName(): string | null | undefined;
}

/** How a coded error reads. Having this as its `toString` is what makes an error coded. */
export function toStringWithCode(this: Error & { code: string }): string {
  return `${this.name} [${this.code}]: ${this.message}`;
}

export function headingOf(error: Error): string {
  if (error.toString === toStringWithCode) return error.toString();
  // `Error.prototype.toString`, without its call into C++.
  const { name: givenName = 'Error' } = error;
  const name = `${givenName}`;
  const { message: givenMessage = '' } = error;
  const message = `${givenMessage}`;
  return name === '' ? message : message === '' ? name : `${name}: ${message}`;
}

/** The default `Error.prepareStackTrace`. */
export function prepareStackTrace(error: Error, sites: Site[]): string {
  let text = headingOf(error);
  let index = 0;
  const last = error.toString === toStringWithCode ? sites.length - 1 : 0;
  while (index < last && sites[index].getFileName() === 'node:internal/validators') index++;
  for (; index < sites.length; index++) text += `\n    at ${sites[index].toString()}`;
  return text;
}
