import { isUtf8 } from 'node:buffer';
import type Iconv from 'iconv-lite';
import { bufferOf, utf8 } from '../columns/bytes.js';
import { type CitytraceError, errorCode, inputError, usageError } from '../errors.js';

// Bytes to text. Nothing is guessed: a byte order mark settles the encoding, and otherwise the user names it.

let loaded: typeof Iconv | undefined;
/** Node's own decoder gets windows-1252 and some of GBK wrong, and lacks the OEM code pages. */
const load = (name: string): unknown =>
  process.getBuiltinModule('node:module').createRequire(import.meta.url)(name);
const iconv = (): typeof Iconv => (loaded ??= load('iconv-lite') as typeof Iconv);

const UNICODE: [spelling: RegExp, encoding: string][] = [
  [/^utf[-_]?8(-sig)?$/, 'utf-8'],
  [/^(utf[-_]?16([-_]?le)?|ucs-?2|unicode)$/, 'utf-16le'],
  [/^utf[-_]?16[-_]?be$/, 'utf-16be'],
];

/** The name by which the functions here know an encoding, if there is such a one. */
export function knownEncoding(label: string): string | undefined {
  const name = label.trim().toLowerCase();
  const unicode = UNICODE.find(([spelling]) => spelling.test(name));
  if (unicode) return unicode[1];
  return !/^(utf|ucs|base64|hex)/.test(name) && iconv().encodingExists(name) ? name : undefined;
}

export function encodingNamed(label = 'utf-8'): string {
  const encoding = knownEncoding(label);
  if (encoding) return encoding;
  throw usageError(`--encoding ${label}: give one such as utf-8, gbk, gb18030, big5 or utf-16le.`);
}

const MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

/** The encoding that a byte order mark gives, which outranks any that was named. */
export function markedEncoding(start: Uint8Array): string | undefined {
  const hex = bufferOf(start).toString('hex', 0, 3);
  return Object.entries(MARKS).find(([mark]) => hex.startsWith(mark))?.[1];
}

export function wrongEncoding(name: string, encoding: string): CitytraceError {
  return inputError(
    `${name}: this is not ${encoding.toUpperCase()} text. ` +
      `Name its encoding, as in --encoding ${encoding === 'utf-8' ? 'gbk' : 'utf-8'} or --encoding utf-16le.`,
  );
}

/** If `more` is to come, a character that the bytes leave unfinished waits for it. */
type Decoder<Result> = (bytes: Uint8Array, more?: boolean) => Result;

/** Bytes that are no text become U+FFFD. */
export function lenientDecoder(encoding: string): Decoder<string> {
  if (encoding.startsWith('utf-')) {
    const decoder = new TextDecoder(encoding);
    return (bytes, more) => decoder.decode(bytes, { stream: more });
  }
  const decoder = iconv().getDecoder(encoding);
  return (bytes, more) => decoder.write(bufferOf(bytes)) + (more ? '' : (decoder.end() ?? ''));
}

/** Gives undefined for bytes that are no text, and is then of no more use. */
export function strictDecoder(encoding: string): Decoder<string | undefined> {
  if (!encoding.startsWith('utf-')) {
    const decode = lenientDecoder(encoding);
    return (bytes, more) => {
      const text = decode(bytes, more);
      return text.includes('\ufffd') ? undefined : text;
    };
  }
  // Unicode's own encodings can spell U+FFFD, so there it shows no fault.
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (bytes, more) => {
    try {
      return decoder.decode(bytes, { stream: more });
    } catch (error) {
      if (errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') return undefined;
      throw error;
    }
  };
}

/** The length of the byte-order marks that the bytes begin with. Saving a file again can add a second. */
export function markLength(bytes: Uint8Array): number {
  let at = 0;
  while (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 3;
  return at;
}

/** Whole lines as UTF-8. */
export function decodeLines(name: string, bytes: Uint8Array, encoding: string): Uint8Array {
  const text = asUtf8(bytes, encoding);
  if (text) return text;
  throw wrongEncoding(name, encoding);
}

/** Undefined for bytes that are not text in this encoding. */
export function asUtf8(bytes: Uint8Array, encoding: string): Uint8Array | undefined {
  if (encoding === 'utf-8') return isUtf8(bytes) ? bytes : undefined;
  const text = strictDecoder(encoding)(bytes);
  return text === undefined ? undefined : utf8(text);
}
