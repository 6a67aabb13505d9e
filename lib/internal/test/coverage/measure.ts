// Gathers the coverage that the processes of a run write, and adds it to the report.

import fs from '../../../node/fs.ts';
import os from '../../../node/os.ts';
import { recordCoverage, takeCoverage } from '../../inspector/coverage.ts';
import { getOption } from '../../options.ts';
import { matchesGlob } from '../../path/glob.ts';
import { join, relative } from '../../path/posix.ts';
import { process } from '../../process/process.ts';
import { fileURLToPath } from '../../url/file.ts';
import { defaultPattern } from '../files.ts';
import type { RunOptions } from '../run-options.ts';
import type { Session } from '../session.ts';
import defer * as remapping from './remap.ts';
import { type Coverage, MEASURES, type ScriptCoverage, summarizeFile, totalsOf } from './summary.ts';

const readText = (path: string) => fs.readFileSync(path, 'utf8') as string;

function isReported(path: string, cwd: string, options: RunOptions): boolean {
  const matches = (glob: string) => matchesGlob(relative(cwd, path), glob) || matchesGlob(path, glob);
  if ([options.coverageExcludeGlobs ?? defaultPattern()].flat().some(matches)) return false;
  const included = [options.coverageIncludeGlobs ?? []].flat();
  return (included.length > 0 ? included.some(matches) : !path.includes('/node_modules/')) && fs.existsSync(path);
}

function scriptsOf(report: {
  result: ScriptCoverage[];
  'source-map-cache'?: Record<string, remapping.MapOfScript>;
}): ScriptCoverage[] {
  if (!getOption('--enable-source-maps')) return report.result;
  const read = (url: string) =>
    url.startsWith('file:') && fs.existsSync(fileURLToPath(url)) ? readText(fileURLToPath(url)) : undefined;
  return report.result.flatMap((script) =>
    remapping.toOriginals(script, report['source-map-cache']?.[script.url], read),
  );
}

function summarize(directory: string, cwd: string, options: RunOptions): Coverage {
  const names = (fs.readdirSync(directory) as string[]).filter((name) => /^coverage-.*\.json$/.test(name));
  const scripts = names.flatMap((name) => scriptsOf(JSON.parse(readText(join(directory, name)))));
  const byPath = Map.groupBy(
    scripts.filter(({ url }) => url.startsWith('file:')),
    ({ url }) => fileURLToPath(url),
  );
  const paths = [...byPath.keys()].filter((path) => isReported(path, cwd, options)).sort();
  const files = paths.map((path) => summarizeFile(path, readText(path), byPath.get(path)!));
  const sum = (key: `${'total' | 'covered'}${(typeof MEASURES)[number]}Count`) =>
    files.reduce((total, file) => total + file[key], 0);
  const { lineCoverage: line = 0, branchCoverage: branch = 0, functionCoverage = 0 } = options;
  const totals = totalsOf((measure) => [sum(`covered${measure}Count`), sum(`total${measure}Count`)]);
  return { workingDirectory: cwd, files, totals, thresholds: { line, branch, function: functionCoverage } };
}

function report(session: Session, summary: Coverage): void {
  for (const measure of MEASURES) {
    const name = measure.toLowerCase() as keyof Coverage['thresholds'];
    const [percent, threshold] = [summary.totals[`covered${measure}Percent`], summary.thresholds[name]];
    if (percent >= threshold) continue;
    session.isSuccess = false;
    session.note(`Error: ${percent.toFixed(2)}% ${name} coverage does not meet threshold of ${threshold}%.`, 'error');
  }
  session.emit('test:coverage', { nesting: 0, summary });
}

/** Returns the variables that make a child process write its coverage for this session. */
export function measureCoverage(session: Session, options: RunOptions): Record<string, string> {
  const directory = fs.mkdtempSync(join(os.tmpdir(), 'rondo-coverage-')) as string;
  const usersDirectory = process.env.NODE_V8_COVERAGE;
  if (options.isolation === 'none') {
    recordCoverage(usersDirectory);
    process.env.NODE_V8_COVERAGE = directory;
  }
  process.once('exit', () => fs.rmSync(directory, { recursive: true, force: true }));
  session.lastReports.push(() => {
    try {
      if (options.isolation === 'none') takeCoverage(directory);
      report(session, summarize(directory, session.settings.cwd, options));
      if (usersDirectory) fs.cpSync(directory, usersDirectory, { recursive: true });
    } catch (error) {
      session.isSuccess = false;
      session.note(`Warning: Could not report code coverage. ${error}`, 'warn');
    }
  });
  return { NODE_V8_COVERAGE: directory };
}
