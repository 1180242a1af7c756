import { type Catalogue, filled, SLOT } from './say.js';

// Errors and notes reach the reader as finished English, from other threads and other machines. So they are taken apart
// again: of all the ways to read a text as messages of the catalogue, the one that leaves least untranslated wins.

interface Template {
  readonly pieces: string[];
  readonly chinese: string;
  /** By slot, its mark in the Chinese. One that the Chinese leaves out has none. */
  readonly marks: ReadonlyMap<number, string>;
}

interface Reading {
  readonly text: string;
  /** How many characters are left as they were. */
  readonly left: number;
}

/** What joins two messages, and its Chinese. */
const JOINTS: [english: string, chinese: string][] = [
  ['\n', '\n'],
  [': ', '：'],
  ['; ', '；'],
  [', or ', '，或'],
  [', and ', '，'],
  [', ', '，'],
  [' or ', ' 或 '],
  [' and ', ' 和 '],
  [' ', ''],
];
/** A longer text is mostly another program's, and is read a line at a time. */
const LONGEST = 2000;
/** These bound the work on a long list or a strange text. The ends of sentences are always tried. */
const [MOST_FILLINGS, MOST_JOINTS, MOST_READINGS] = [50, 6, 5000];
const AND_MORE = '{0} and {1} more';

/** Each way in which the text is the pieces with something between them. */
function* fillings(
  text: string,
  pieces: readonly string[],
  piece = 1,
  from = pieces[0].length,
): Generator<string[]> {
  if (piece === pieces.length - 1) {
    if (text.length - pieces[piece].length >= from)
      yield [text.slice(from, text.length - pieces[piece].length)];
    return;
  }
  for (
    let at = text.indexOf(pieces[piece], from);
    at >= 0;
    at = at < text.length ? text.indexOf(pieces[piece], at + 1) : -1
  )
    for (const rest of fillings(text, pieces, piece + 1, at + pieces[piece].length))
      yield [text.slice(from, at), ...rest];
}

/** Those between sentences come first, so that a list of the user's keeps its commas. */
function jointsIn(text: string): { at: number; joint: (typeof JOINTS)[number] }[] {
  const [major, minor]: ReturnType<typeof jointsIn>[] = [[], []];
  for (let at = 1; at < text.length; at++) {
    const joint = JOINTS.find(([english]) => text.startsWith(english, at));
    if (joint?.[0].trim()) minor.push({ at, joint });
    else if (joint && (joint[0] === '\n' || /[.?!]/.test(text[at - 1]) || text[at + 1] === '('))
      major.push({ at, joint });
  }
  return [...major, ...minor.slice(0, MOST_JOINTS)];
}

export function translator(catalogue: Catalogue): (text: string) => string {
  const templates = Object.entries(catalogue).flatMap(([english, chinese]): Template[] => {
    if (chinese === null || !english.includes('{0}')) return [];
    const marks = new Map(Array.from(chinese.matchAll(SLOT), ([, at, mark]) => [Number(at), mark]));
    return [{ pieces: english.split(/\{\d+\}/), chinese, marks }];
  });

  return (whole) => {
    const possible = templates.filter(({ pieces }) => pieces.every((piece) => whole.includes(piece)));
    const known = new Map<string, Reading>();

    /** A list of the user's words may end in one of ours. */
    const withRest = (list: string): string =>
      list.replace(/ and ([\d,]+) more$/, (rest, count: string) =>
        catalogue[AND_MORE] ? filled(catalogue[AND_MORE], ['', count], String) : rest,
      );

    /** Only a word of English grammar, or the noun of a count, may be dropped. */
    function leftOf(value: string, mark?: string): number {
      if (mark === undefined) return /^[a-z ]{0,16}$/i.test(value) ? value.length : Infinity;
      if (mark === '#') return /^[\d,.]+( [a-z ]{1,24})?$/.test(value) ? value.search(/ |$/) : Infinity;
      return mark === '*' ? read(value).left : value.length;
    }

    function* byTemplates(text: string): Generator<Reading> {
      for (const { pieces, chinese, marks } of possible) {
        if (!text.startsWith(pieces[0]) || !text.endsWith(pieces.at(-1)!)) continue;
        let tries = 0;
        for (const values of fillings(text, pieces)) {
          // Two slots in a row must not cut a word of ours out of a flag's value, such as `cameras.lon=x`.
          const cutsValue = (value: string, at: number): boolean =>
            marks.get(at) === '*' &&
            !pieces[at + 1] &&
            /^\S+$/.test(value) &&
            /^[.=]?\w/.test(values[at + 1] ?? '');
          const left = values.some(cutsValue)
            ? Infinity
            : values.reduce((all, value, at) => all + leftOf(value, marks.get(at)), 0);
          yield {
            text: filled(
              chinese,
              values.map((value, at) => (marks.get(at) === '' ? withRest(value) : value)),
              (value) => read(value).text,
            ),
            left,
          };
          if (++tries === MOST_FILLINGS) break;
        }
      }
    }

    function* byJoints(text: string): Generator<Reading> {
      const [, opening, rest, ending] = /^(\()([^]+)(\))$/.exec(text) ?? /^()([^]+)(\.)$/.exec(text) ?? [];
      if (rest && phrase(rest).left < rest.length)
        yield {
          text: opening + phrase(rest).text + (opening ? ending : '。'),
          left: phrase(rest).left + opening.length + 1,
        };
      for (const { at, joint } of jointsIn(text)) {
        const [before, after] = [text.slice(0, at), text.slice(at + joint[0].length)].map(phrase);
        const between = joint[0] === ' ' && !before.text.endsWith('。') ? ' ' : joint[1];
        // An `and` or an `or` before a flag or a quoted name is ours, and any other may be the user's.
        yield {
          text: before.text + between + after.text,
          left:
            before.left +
            (/^(--|")/.test(after.text) && /[a-z]/.test(joint[0]) ? 0 : joint[0].length) +
            after.left,
        };
      }
    }

    /** A lone word beside a message is more likely the user's, such as a column's name. */
    const phrase = (text: string): Reading => (text.includes(' ') ? read(text) : { text, left: text.length });

    function read(given: string): Reading {
      const text = given.trim();
      let best = known.get(text);
      if (!best) {
        const chinese = Object.hasOwn(catalogue, text) && !text.includes('{0}') && catalogue[text];
        best = chinese ? { text: chinese, left: 0 } : { text, left: text.length };
        for (const reading of chinese || known.size > MOST_READINGS || !/[a-z]/.test(text)
          ? []
          : [...byTemplates(text), ...byJoints(text)])
          if (reading.left < best.left) best = reading;
        known.set(text, best);
      }
      if (best.left === text.length) return { text: given, left: given.length };
      const [before, after] = [/^\s*\n\s*/, /\n\s*$/].map((breaks) => breaks.exec(given)?.[0] ?? '');
      return { text: before + best.text + after, left: best.left + given.length - text.length };
    }

    if (whole.length <= LONGEST) return read(whole).text;
    return whole.replace(/.+/g, (line) => (line.length <= LONGEST ? read(line).text : line));
  };
}
