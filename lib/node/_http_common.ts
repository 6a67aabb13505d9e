import { HTTPParser, classicMethods } from '../internal/http/classic-parser.ts';
import { hasInvalidCharacter, isToken } from '../internal/http/fields.ts';
import { kIncomingMessage } from '../internal/http/server-state.ts';

export default {
  HTTPParser,
  CRLF: '\r\n',
  kIncomingMessage,
  _checkIsHttpToken: isToken,
  _checkInvalidHeaderChar: hasInvalidCharacter,
  get methods() {
    return classicMethods();
  },
};
