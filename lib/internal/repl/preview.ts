// Shows, below the line, what it would evaluate to.

import { inspect } from '../inspect/inspect.ts';
import { clearLine, cursorTo, moveCursor } from '../readline/cursor.ts';
import { displayWidth } from '../util/terminal-text.ts';
import { isError } from '../util/types.ts';
import { process } from '../process/process.ts';
import { REPL_MODE_STRICT } from './evaluate.ts';
import type { REPLServer } from './server.ts';
import { asExpression } from './syntax.ts';

const WIDEST = 250;

function previewOf(server: REPLServer): string | undefined {
  const code = server.line.trim();
  const outcome = code === '' ? undefined : server.probe.peek(asExpression(code));
  if (outcome === undefined) return undefined;
  const { value, isThrown } = outcome;
  if (isThrown) {
    // In strict mode an undeclared name is worth a warning.
    const isStrict = server.replMode === REPL_MODE_STRICT || process.execArgv.includes('--use-strict');
    return isStrict && isError(value) && value.name === 'ReferenceError' ? `${value}` : undefined;
  }
  const shown = inspect(value, {
    colors: false,
    depth: 1,
    compact: true,
    breakLength: Infinity,
    showProxy: true,
  }).split('\n', 1)[0];
  return shown === code || (value === undefined && server.ignoreUndefined) ? undefined : shown;
}

/** Returns what erases the preview, if one is shown. */
export function showPreview(server: REPLServer): (() => void) | undefined {
  let text = previewOf(server);
  if (text === undefined) return undefined;
  const room = Math.min(server.columns, WIDEST) - 4;
  if (displayWidth(text) > room) {
    for (text = text.slice(0, room); displayWidth(text) > room - 3;) text = text.slice(0, -1);
    text += '...';
  }
  const { output } = server;
  const cursor = server.getCursorPos();
  const below = server._getDisplayPos(server.getPrompt() + server.line).rows - cursor.rows;
  moveCursor(output, 0, below);
  output!.write(`\n${server.useColors ? `\x1b[90m${text}\x1b[39m` : `// ${text}`}`);
  cursorTo(output, cursor.cols);
  moveCursor(output, 0, -below - 1);
  return () => {
    moveCursor(output, 0, below + 1);
    clearLine(output, 0);
    moveCursor(output, 0, -below - 1);
  };
}
