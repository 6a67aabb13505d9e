// The options of the command line and NODE_OPTIONS. Their table is in crates/options.

import * as native from 'binding:process';

type ListOption =
  | '--conditions'
  | '--disable-warning'
  | '--experimental-loader'
  | '--experimental-test-tag-filter'
  | '--import'
  | '--require'
  | `--test-${'coverage-exclude' | 'coverage-include' | 'name-pattern' | 'skip-pattern'}`
  | `--test-reporter${'' | '-destination'}`;
type NumberOption =
  | '--max-http-header-size'
  | '--network-family-autoselection-attempt-timeout'
  | `--test-${'concurrency' | 'timeout' | 'random-seed'}`;
type TextOption =
  | '--diagnostic-dir'
  | '--disable-proto'
  | '--dns-result-order'
  | '--eval'
  | '--heapsnapshot-signal'
  | '--input-type'
  | '--localstorage-file'
  | '--redirect-warnings'
  | `--report-${'dir' | 'filename' | 'signal'}`
  | `--test-${'global-setup' | 'isolation' | 'shard' | 'rerun-failures'}`
  | `--tls-${'cipher-list' | 'keylog'}`
  | '--unhandled-rejections';

const known = new Map<string, unknown>();

/** The option's value or its default. `--no-NAME` is the opposite of `--NAME`. */
export function getOption(name: ListOption): string[];
export function getOption(name: NumberOption): number;
export function getOption(name: TextOption): string;
export function getOption(name: string): boolean;
export function getOption(name: string): unknown {
  if (!known.has(name)) known.set(name, native.option(name));
  return known.get(name);
}

export function overrideOption(name: string, isOn: boolean): void {
  known.set(name, isOn);
}
