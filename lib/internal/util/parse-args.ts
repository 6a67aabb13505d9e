// `util.parseArgs`. It reads only own properties, so a polluted `Object.prototype` changes nothing.

import { asGiven, defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { process } from '../process/process.ts';
import { validateArray, validateBoolean, validateObject, validateString } from '../validators.ts';

interface Declared {
  name: string;
  type: 'string' | 'boolean';
  short?: string;
  multiple?: boolean;
  default?: unknown;
}

interface OptionToken {
  kind: 'option';
  name: string;
  rawName: string;
  index: number;
  value: string | undefined;
  inlineValue: boolean | undefined;
}

type Token =
  | OptionToken
  | { kind: 'positional'; index: number; value: string }
  | { kind: 'option-terminator'; index: number };
type Declarations = Map<string, Declared>;

const invalidValue = defineError(TypeError, 'ERR_PARSE_ARGS_INVALID_OPTION_VALUE', asGiven);
const unexpectedPositional = defineError(
  TypeError,
  'ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL',
  (text: string) => `Unexpected argument '${text}'. This command does not take positional arguments`,
);
const unknownOption = defineError(
  TypeError,
  'ERR_PARSE_ARGS_UNKNOWN_OPTION',
  (option: string, hasPositionals: boolean) => {
    const hint =
      `. To specify a positional argument starting with a '-', ` +
      `place it at the end of the command after '--', as in '-- "${option}"`;
    return `Unknown option '${option}'${hasPositionals ? hint : ''}`;
  },
);

const { hasOwn } = Object;
const looksLikeOption = (text: string) => text.length > 1 && text[0] === '-';

function declare(name: string, given: Declared): Declared {
  const path = `options.${name}`;
  validateObject(given, path);
  const [hasShort, hasMultiple] = [hasOwn(given, 'short'), hasOwn(given, 'multiple')];
  const option = {
    name,
    type: hasOwn(given, 'type') ? given.type : undefined!,
    short: hasShort ? given.short : undefined,
    multiple: hasMultiple && given.multiple,
    default: hasOwn(given, 'default') ? given.default : undefined,
  };
  if (option.type !== 'string' && option.type !== 'boolean')
    throw invalidArgType(`${path}.type`, "('string|boolean')", option.type);
  if (hasShort) {
    validateString(option.short, `${path}.short`);
    if (option.short.length !== 1) throw invalidArgValue(`${path}.short`, option.short, 'must be a single character');
  }
  validateBoolean(option.multiple, `${path}.multiple`);
  if (option.default === undefined) return option;
  const validate: (value: unknown, name: string) => void = option.type === 'string' ? validateString : validateBoolean;
  if (option.multiple) {
    validateArray(option.default, `${path}.default`);
    for (const [index, item] of option.default.entries()) validate(item, `${path}.default[${index}]`);
  } else {
    validate(option.default, `${path}.default`);
  }
  return option;
}

function tokenize(words: string[], declared: Declarations): Token[] {
  const tokens: Token[] = [];
  let index = 0;
  const takesValue = (name: string) => declared.get(name)?.type === 'string';
  const addOption = (name: string, rawName: string, inline?: string) => {
    const isFollowing = inline === undefined && takesValue(name) && words[index + 1] != null;
    const value = isFollowing ? words[index + 1] : inline;
    tokens.push({
      kind: 'option',
      name,
      rawName,
      index,
      value,
      inlineValue: value === undefined ? undefined : !isFollowing,
    });
    if (isFollowing) index++;
  };
  for (let isEnded = false; index < words.length; index++) {
    const word = words[index];
    if (isEnded || !looksLikeOption(word)) {
      tokens.push({ kind: 'positional', index, value: word });
    } else if (word === '--') {
      tokens.push({ kind: 'option-terminator', index });
      isEnded = true;
    } else if (word[1] === '-') {
      const equals = word.indexOf('=', 3);
      if (equals < 0) addOption(word.slice(2), word);
      else addOption(word.slice(2, equals), word.slice(0, equals), word.slice(equals + 1));
    } else {
      for (let at = 1; at < word.length; at++) {
        const name = declared.keys().find((long) => declared.get(long)!.short === word[at]) ?? word[at];
        const rest = takesValue(name) && at + 1 < word.length ? word.slice(at + 1) : undefined;
        addOption(name, `-${word[at]}`, rest);
        if (rest !== undefined) break;
      }
    }
  }
  return tokens;
}

const namesOf = (name: string, { short }: Declared) => `${short === undefined ? '' : `-${short}, `}--${name}`;

function checkUse({ rawName, value, inlineValue }: OptionToken, name: string, option: Declared): void {
  if (option.type === 'string' && typeof value !== 'string')
    throw invalidValue(`Option '${namesOf(name, option)} <value>' argument missing`);
  if (option.type === 'boolean' && value !== undefined)
    throw invalidValue(`Option '${namesOf(name, option)}' does not take an argument`);
  if (inlineValue === false && looksLikeOption(value!)) {
    const example = rawName.startsWith('--') ? `'${rawName}=-XYZ'` : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    throw invalidValue(
      `Option '${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\n` +
        `To specify an option argument starting with a dash use ${example}.`,
    );
  }
}

/** A script given on the command line has no name among the arguments. */
function programArguments(): string[] {
  const isInline = process.execArgv.some((flag) => /^(?:-e|-p|-pe|--eval|--print)(?:=|$)/.test(flag));
  return process.argv.slice(isInline ? 1 : 2);
}

export function parseArgs(config: Record<string, unknown> = {}): object {
  const own = (key: string) => (config !== null && hasOwn(config, key) ? config[key] : undefined);
  const words = own('args') ?? programArguments();
  const strict = own('strict') ?? true;
  const allowsPositionals = own('allowPositionals') ?? !strict;
  const wantsTokens = own('tokens') ?? false;
  const allowsNegative = own('allowNegative') ?? false;
  const options = own('options') ?? {};
  validateArray(words, 'args');
  validateBoolean(strict, 'strict');
  validateBoolean(allowsPositionals, 'allowPositionals');
  validateBoolean(wantsTokens, 'tokens');
  validateBoolean(allowsNegative, 'allowNegative');
  validateObject(options, 'options');
  const declared: Declarations = new Map();
  for (const name of Object.keys(options))
    declared.set(name, declare(name, (options as Record<string, Declared>)[name]));

  const tokens = tokenize(words as string[], declared);
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === 'positional') {
      if (!allowsPositionals) throw unexpectedPositional(token.value);
      positionals.push(token.value);
    } else if (token.kind === 'option') {
      const isNegative = allowsNegative && token.name.startsWith('no-');
      let option = declared.get(token.name);
      if (strict) {
        const name = isNegative && option === undefined ? token.name.slice(3) : token.name;
        if (isNegative) option = declared.get(name);
        if (option === undefined || (name !== token.name && option.type !== 'boolean')) {
          throw unknownOption(token.rawName, allowsPositionals);
        }
        checkUse(token, name, option);
      }
      if (isNegative && token.value === undefined) option = declared.get((token.name = token.name.slice(3)));
      const value = token.value ?? !isNegative;
      if (token.name === '__proto__') continue;
      // V8 stores by a declared name far faster than by the same text cut from an argument.
      if (option?.multiple) ((values[option.name] ??= []) as unknown[]).push(value);
      else values[option?.name ?? token.name] = value;
    }
  }
  for (const [name, option] of declared) {
    if (option.default !== undefined && name !== '__proto__') values[name] ??= option.default;
  }
  return wantsTokens ? { values, positionals, tokens } : { values, positionals };
}
