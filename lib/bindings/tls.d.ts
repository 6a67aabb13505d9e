import type { Certificate } from './crypto.d.ts';

declare const brand: unique symbol;
export type Context = { [brand]: 'Context' };

type TextSetting = 'ciphers' | 'suites' | 'curves' | 'signatures' | 'sessionScope';
type NumberSetting = 'minVersion' | 'maxVersion' | 'options' | 'sessionTimeout' | 'partialChain';

export function createContext(): Context;
/** `keepsDefaults` matters only for a context's first authorities. */
export function addAuthorities(context: Context, pem: ArrayBufferView, keepsDefaults: boolean): void;
export function addCertificate(context: Context, pem: ArrayBufferView): void;
export function addKey(context: Context, pem: ArrayBufferView, passphrase: string): void;
export function addPkcs12(context: Context, der: ArrayBufferView, passphrase: string): void;
export function addRevocations(context: Context, pem: ArrayBufferView): void;
/** Without `pem` OpenSSL chooses them. Returns their size in bits, or 0. */
export function setDhParameters(context: Context, pem?: ArrayBufferView): number;
export function setText(context: Context, name: TextSetting, text: string): void;
export function setNumber(context: Context, name: NumberSetting, value: number): void;
export function setTicketKeys(context: Context, keys: ArrayBufferView): void;
export function cipherNames(context: Context): string[];

export function loadRootsEarly(): void;
/** The system's, or those of NODE_EXTRA_CA_CERTS. */
export function rootCertificates(wantsExtra: boolean): string[];
export function setDefaultRoots(files: ArrayBufferView[]): string[];

export interface Events {
  /** The handshake goes on when this returns, unless it is held. `sessionId` is empty if there is a ticket. */
  hello(name: string | undefined, protocols: ArrayBuffer | undefined, sessionId: ArrayBuffer, wantsOcsp: boolean): void;
  /** Any handshake but the first has begun. */
  started(): void;
  done(): void;
  session(sessionId: ArrayBuffer, der: ArrayBuffer): void;
  keylog(line: string): void;
  failed(error: Error): void;
  /** `clue` is the client's identity or the server's hint. */
  psk(clue: string | undefined, keyRoom: number, identityRoom?: number): [ArrayBufferView, Uint8Array] | undefined;
}

export function setHook(hook: (id: number, event: keyof Events, ...values: never[]) => unknown): void;
/** Gives the id of a handle of `binding:net` that reads and writes plaintext. */
export function create(context: Context, isServer: boolean, wantsOcsp: boolean): number;
export function attach(id: number, lowerId: number): boolean;
export function receive(id: number, bytes: ArrayBufferView): void;
export function start(id: number): void;
export function hold(id: number, isHeld: boolean): void;
/** No plaintext passes after a handshake until this is called. */
export function approve(id: number): void;
export function setInterests(id: number, interests: number): void;
export function setVerification(id: number, asks: boolean, insists: boolean): void;
export function setAlpn(id: number, list: ArrayBufferView): void;
export function setServerName(id: number, name: string): void;
export function useContext(id: number, context: Context, name?: string): void;
export function offerSession(id: number, der: ArrayBufferView): void;
export function setOcspResponse(id: number, response: ArrayBufferView): void;
export function setPskHint(id: number, hint: string): boolean;
export function setMaxFragment(id: number, size: number): boolean;
export function renegotiate(id: number): void;
export function enableTrace(id: number): void;

export type BytesFact = 'session' | 'ticket' | 'ocspResponse' | 'finished' | 'peerFinished';

export function verifyError(id: number): [code: string, message: string] | undefined;
export function isResumed(id: number): boolean;
export function textFact(id: number, name: 'version' | 'serverName' | 'protocol'): string | undefined;
export function bytesFact(id: number, name: BytesFact): ArrayBuffer | undefined;
export function cipher(id: number): [name: string, standardName: string, version: string] | undefined;
export function ephemeralKey(
  id: number,
): [type: string, curve: string | undefined, bits: number | undefined] | undefined;
export function sharedSignatureAlgorithms(id: number): string[];
export function peerCertificates(id: number, withIssuers: boolean): Certificate[];
/** Our own certificate, and its issuer if that is known. */
export function ownCertificates(id: number): Certificate[];
export function exportKeyingMaterial(id: number, out: Uint8Array, label: string, context?: ArrayBufferView): boolean;
