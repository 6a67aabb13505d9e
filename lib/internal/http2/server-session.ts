// ServerHttp2Session.

import * as native from 'binding:http2';
import { URL } from '../../whatwg/url.ts';
import { invalidArgType, outOfRange } from '../errors/common.ts';
import { invalidCharacter } from '../http/errors.ts';
import { validateString } from '../validators.ts';
import { altsvcLength, altsvcOrigin, invalidOrigin, originLength } from './errors.ts';
import type { SessionOptions } from './options.ts';
import type { SessionSocket } from './session-core.ts';
import { Http2Session, liveCore } from './session.ts';

/** What fits in a frame of the smallest size, beside a length. */
const LONGEST_PAYLOAD = 16382;

function originOf(given: unknown): unknown {
  return typeof given === 'string' ? new URL(given).origin : (given as { origin?: unknown } | null)?.origin;
}

export class ServerHttp2Session extends Http2Session {
  readonly #server: object | undefined;

  constructor(options: SessionOptions, socket: SessionSocket, server?: object) {
    super(true, options, socket);
    this.#server = server;
    if (Array.isArray(options.origins)) this.origin(...options.origins);
  }

  get server(): object | undefined {
    return this.#server;
  }

  altsvc(alt: string, originOrStream: unknown): void {
    const core = liveCore(this);
    validateString(alt, 'alt');
    if (/[^\t -[\]-~\x80-\xff]/.test(alt)) throw invalidCharacter('alt');
    let origin = '';
    if (typeof originOrStream === 'number') {
      const isId = originOrStream >>> 0 === originOrStream && originOrStream > 0;
      if (!isId) throw outOfRange('originOrStream', `> 0 && < ${2 ** 32}`, originOrStream);
    } else {
      const found = originOf(originOrStream);
      if (typeof found !== 'string')
        throw invalidArgType('originOrStream', ['string', 'number', 'URL', 'object'], originOrStream);
      if (found === 'null' || found === '') throw altsvcOrigin();
      origin = found;
    }
    if (alt.length + origin.length > LONGEST_PAYLOAD) throw altsvcLength();
    core.whenReady(() => native.altsvc(core.id, origin === '' ? (originOrStream as number) : 0, origin, alt));
  }

  origin(...given: unknown[]): void {
    const core = liveCore(this);
    const origins = given.map((each) => {
      const origin = typeof each === 'string' || (typeof each === 'object' && each !== null) ? originOf(each) : each;
      validateString(origin, 'origin');
      if (origin === 'null') throw invalidOrigin();
      return origin;
    });
    if (origins.join('..').length > LONGEST_PAYLOAD) throw originLength();
    if (origins.length > 0) core.whenReady(() => native.origin(core.id, origins));
  }
}
