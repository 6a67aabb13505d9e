// The text of the call that failed, for the message of `assert.ok`.

import * as native from 'binding:util';

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const CALLEE_PART = /[\p{ID_Continue}$#.?]/u;
const TOKEN = /(["'`])(?:\\.|(?!\1).)*\1|\/\*.*?\*\/|(?<=[(,=!&|?:]\s*)\/(?:\\.|\[(?:\\.|[^\]])*\]|[^/])+\/|[();]/g;
const CONTROL_SIGNS = /[\0-\x08\v\f\x0e-\x1f]/g;
const FRAMES_SEARCHED = 8;

/** V8 points at the last name of the callee, or at the bracket after it. */
function calleeStart(line: string, column: number): number {
  let start = column;
  while (start > 0) {
    if (line[start - 1] === ']' && line.lastIndexOf('[', start) >= 0) start = line.lastIndexOf('[', start - 1);
    else if (CALLEE_PART.test(line[start - 1])) start--;
    else break;
  }
  while (line[start] === '.' || line[start] === '?') start++;
  return start;
}

/** Where the call's bracket closes, or else the line ends. */
function callEnd(line: string, column: number): number {
  let depth = 0;
  for (const { 0: token, index } of line.slice(column).matchAll(TOKEN)) {
    if (token === '(') depth++;
    else if (token === ')' && --depth <= 0) return column + index + 1;
    else if (token === ';' && depth === 0) return column + index;
  }
  return line.length;
}

/** The call that the nearest frame outside the library is making. */
export function failedExpression(): string | undefined {
  const frames = native.callSites(FRAMES_SEARCHED);
  const depth = frames.findIndex(
    ([, scriptId, name]) => scriptId !== frames[0][1] && !/^(?:node|rondo):/.test(name ?? ''),
  );
  if (depth < 0) return undefined;
  const { 3: lineNumber, 4: column } = frames[depth];
  const line = native.callerSource(depth)?.split(LINE_BREAK, lineNumber)[lineNumber - 1];
  if (line === undefined || column > line.length) return undefined;
  const call = line.slice(calleeStart(line, column - 1), callEnd(line, column - 1));
  return call.replace(CONTROL_SIGNS, (sign) => JSON.stringify(sign).slice(1, -1));
}
