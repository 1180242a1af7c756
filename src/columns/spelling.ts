// A run of digits can match these in only one way, so a long one that is no number fails in linear time.
export const DIGITS = String.raw`(?:\d+(?:\.\d*)?|\.\d+)`;

export const UNSIGNED_NUMBER = String.raw`${DIGITS}(?:e[+-]?\d+)?`;

export const PLAIN_NUMBER = new RegExp(`^[+-]?${UNSIGNED_NUMBER}$`, 'i');

export const foldName = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '');
