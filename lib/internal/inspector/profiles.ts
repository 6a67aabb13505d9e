// `--cpu-prof` and `--heap-prof`.

import { atThreadEnd } from 'binding:inspector';
import * as native from 'binding:process';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process, thread } from '../process/process.ts';
import { connectDirectly } from './agent.ts';
import { saveJson } from './output.ts';

type Command = ReturnType<typeof connectDirectly>;

const INVALID_ARGUMENT = 9;

const PROFILERS = {
  cpu: {
    label: 'CPU',
    start(command: Command, interval = 1000) {
      command('Profiler.enable');
      command('Profiler.setSamplingInterval', { interval });
      command('Profiler.start');
    },
    stop: 'Profiler.stop',
  },
  heap: {
    label: 'Heap',
    start: (command: Command, samplingInterval = 512 * 1024) =>
      command('HeapProfiler.startSampling', { samplingInterval }),
    stop: 'HeapProfiler.stopSampling',
  },
};

/** `20270102.093000`, in local time. */
function timeStamp(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '.');
}

export function startProfiles(given: string[]): void {
  for (const [index, [kind, { label, start, stop }]] of Object.entries(PROFILERS).entries()) {
    const flag = `--${kind}-prof`;
    const setting = (name: string) =>
      given.includes(`${flag}-${name}`) ? `${getOption(`${flag}-${name}`)}` : undefined;
    if (!getOption(flag)) {
      const stray = given.find((name) => name.startsWith(`${flag}-`));
      if (stray === undefined) continue;
      native.writeStandard(2, `${process.execPath}: ${stray} must be used with ${flag}\n`);
      process.exit(INVALID_ARGUMENT);
    }
    const serial = `${thread.id + index + 1}`.padStart(3, '0');
    const name =
      setting('name')?.replaceAll('${pid}', `${process.pid}`) ??
      `${label}.${timeStamp()}.${process.pid}.${thread.id}.${serial}.${kind}profile`;
    const path = resolve(setting('dir') ?? getOption('--diagnostic-dir'), name);
    const command = connectDirectly();
    start(command, Number(setting('interval')) || undefined);
    atThreadEnd(() => saveJson(path, command(stop).profile));
  }
}
