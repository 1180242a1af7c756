import { utf8 } from '../../columns/bytes.js';

export const MAX_JSON_DEPTH = 1000;

const [QUOTE, BACKSLASH, COMMA, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = utf8('"\\,{}[]');

/** A string, even one that is never closed: a search that failed there would begin again at each escaped quote in it. */
export const JSON_STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?`;

export interface JsonSize {
  readonly deepest: number;
  /** The brackets that the text leaves open. */
  readonly unclosed: number;
  readonly values: number;
  /** The lists and objects that hold no others, as positions are. */
  readonly innermost: number;
}

/** What parsing a text would build, at no cost in memory. */
export function sizeOfJson(json: string): JsonSize {
  let [depth, deepest, values, innermost, isInnermost] = [0, 0, 1, 0, false];
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === COMMA) values++;
    else if (code === QUOTE) {
      while (++at < json.length && json.charCodeAt(at) !== QUOTE) if (json.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === OPEN_BRACKET || code === OPEN_BRACE) {
      deepest = Math.max(deepest, ++depth);
      values++;
      isInnermost = true;
    } else if (code === CLOSE_BRACKET || code === CLOSE_BRACE) {
      depth--;
      if (isInnermost) innermost++;
      isInnermost = false;
    }
  }
  return { deepest, unclosed: depth, values, innermost };
}

export function isNestedTooDeep(json: string): boolean {
  if (json.length <= 2 * MAX_JSON_DEPTH) return false;
  // Few texts have even so many brackets, and a search finds that far sooner than a walk.
  let brackets = 0;
  for (const bracket of '[{')
    for (let at = 0; brackets <= MAX_JSON_DEPTH && (at = json.indexOf(bracket, at) + 1) > 0;) brackets++;
  return brackets > MAX_JSON_DEPTH && sizeOfJson(json).deepest > MAX_JSON_DEPTH;
}
