import { defineLazy } from '../internal/lazy.ts';
import { clearLine, clearScreenDown, cursorTo, moveCursor } from '../internal/readline/cursor.ts';
import { Interface } from '../internal/readline/interface.ts';
import { emitKeypressEvents } from '../internal/readline/keypress.ts';
import defer * as promises from './readline/promises.ts';

const createInterface = (...options: unknown[]) => new Interface(...options);

const readline = { Interface, clearLine, clearScreenDown, createInterface, cursorTo, emitKeypressEvents, moveCursor };
defineLazy(readline, 'promises', () => promises.default);

export default readline;
