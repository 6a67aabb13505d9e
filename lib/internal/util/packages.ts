import * as native from 'binding:util';

const FRAMES_SEARCHED = 100;

export function isLibraryScript(name: string | undefined): boolean {
  return name !== undefined && name.startsWith('node:');
}

/** Some deprecations are not shown to a user who cannot change the code that causes them. */
export function isCalledFromPackage(): boolean {
  const caller = native.callSites(FRAMES_SEARCHED).find(([, , name]) => name && !isLibraryScript(name));
  return /[/\\]node_modules[/\\]/.test(caller?.[2] ?? '');
}
