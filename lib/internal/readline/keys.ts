// From what a terminal sends to the key that was pressed: xterm's sequences, and those of rxvt, PuTTY and Cygwin.

export interface Key {
  sequence?: string;
  name?: string;
  ctrl?: boolean;
  meta?: boolean;
  shift?: boolean;
  code?: string;
}

const ESCAPE = '\x1b';
/** The start of a sequence that needs more characters. */
const UNFINISHED = /^\x1b\x1b?(?:O\d?|\[\[?(?:\d{1,3}|\d{0,3};\d?)?)?$/;
const SEQUENCE = /^\x1b\x1b?(O|\[\[?)(.*)$/s;
const NUMBERED = /^(?:(\d\d?)(?:;(\d))?([~^$])|(\d{3})(~))$/;
const LETTERED = /^(?:(?:\d;)?(\d))?([A-Za-z])$/;

const PLAIN: Record<string, string | undefined> = {
  '\r': 'return',
  '\n': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\x7f': 'backspace',
  [ESCAPE]: 'escape',
  ' ': 'space',
};
const BY_LETTER: Record<string, string | undefined> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  E: 'clear',
  F: 'end',
  H: 'home',
  P: 'f1',
  Q: 'f2',
  R: 'f3',
  S: 'f4',
};
const BY_NUMBER: Record<string, string | undefined> = {
  ...Object.fromEntries(
    ['home', 'insert', 'delete', 'end', 'pageup', 'pagedown', 'home', 'end'].map((name, index) => [index + 1, name]),
  ),
  ...Object.fromEntries(
    [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].map((number, index) => [number, `f${index + 1}`]),
  ),
  200: 'paste-start',
  201: 'paste-end',
};

export function isUnfinished(sequence: string): boolean {
  return UNFINISHED.test(sequence);
}

/** What a code says by itself, without the number that holds its modifiers. */
function meaningOf(lead: string, body: string): Key {
  if (lead === '[[' && /^[A-E]$/.test(body)) return { name: `f${body.charCodeAt(0) - 64}` };
  if (body === 'Z' && lead === '[') return { name: 'tab', shift: true };
  if (/^[a-e]$/.test(body)) return { name: BY_LETTER[body.toUpperCase()], [lead === 'O' ? 'ctrl' : 'shift']: true };
  const name = BY_LETTER[body] ?? (/^\d+[~^$]$/.test(body) ? BY_NUMBER[body.slice(0, -1)] : undefined);
  return {
    name: name ?? 'undefined',
    ...(name && body.endsWith('$') && { shift: true }),
    ...(name && body.endsWith('^') && { ctrl: true }),
  };
}

export function decodeKey(sequence: string): Key {
  const key: Key = { sequence, name: undefined, ctrl: false, meta: false, shift: false };
  const [, lead, rest] = SEQUENCE.exec(sequence) ?? [];
  if (lead !== undefined) {
    const [numbered, lettered] = [NUMBERED.exec(rest), LETTERED.exec(rest)];
    const body = numbered ? (numbered[1] ?? numbered[4]) + (numbered[3] ?? numbered[5]) : (lettered?.[2] ?? rest);
    const modifiers = Number(numbered?.[2] ?? lettered?.[1] ?? 1) - 1;
    Object.assign(key, {
      ctrl: (modifiers & 4) !== 0,
      meta: (modifiers & 10) !== 0,
      shift: (modifiers & 1) !== 0,
      code: lead + body,
    });
    return Object.assign(key, meaningOf(lead, body));
  }
  const sign = sequence.replace(/^\x1b\x1b?(?!$)/, '');
  key.meta = sequence[0] === ESCAPE;
  if (PLAIN[sign] !== undefined) return Object.assign(key, { name: PLAIN[sign] });
  if (sign <= '\x1a' && !key.meta)
    return Object.assign(key, { name: String.fromCharCode(sign.charCodeAt(0) + 96), ctrl: true });
  return /^[\da-z]$/i.test(sign) ? Object.assign(key, { name: sign.toLowerCase(), shift: /[A-Z]/.test(sign) }) : key;
}
