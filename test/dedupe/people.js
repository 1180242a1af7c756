import { mix } from '../../dist/columns/bytes.js';
import { Random } from '../../dist/columns/random.js';

// Made-up people for `--learn`. They live in households, which share a surname, an address and often a telephone, so
// that agreeing in most columns does not make two records one person.

export const PEOPLE_COLUMNS = ['given_name', 'surname', 'born', 'address', 'town', 'postcode', 'phone'];

const SYLLABLES = [...'bdfghjklmnprstvwz'].flatMap((first) =>
  ['a', 'e', 'i', 'o', 'u', 'an', 'er', 'il', 'os'].map((rest) => first + rest),
);
const HANZI = Array.from({ length: 2000 }, (_, at) => String.fromCodePoint(0x4e10 + 7 * at));

/** The word of some rank among those of one kind. */
const wordOf = (parts, kind, rank, length) =>
  Array.from({ length }, (_, at) => parts[(mix(mix(kind * 8 + at) + rank) >>> 0) % parts.length]).join('');

const SCRIPTS = {
  latin: {
    given_name: (rank) => wordOf(SYLLABLES, 1, rank, 2 + (rank % 2)),
    surname: (rank) => wordOf(SYLLABLES, 2, rank, 3),
    address: (rank, house) => `${house} ${wordOf(SYLLABLES, 3, rank, 3)} ${rank % 3 ? 'street' : 'road'}`,
    town: (rank) => wordOf(SYLLABLES, 4, rank, 3),
    letters: [...'abcdefghiklmnoprstu'],
  },
  chinese: {
    given_name: (rank) => wordOf(HANZI, 1, rank, 2),
    surname: (rank) => HANZI[rank % 300],
    address: (rank, house) => `${wordOf(HANZI, 3, rank, 3)}路${house}号`,
    town: (rank) => `${wordOf(HANZI, 4, rank, 2)}区`,
    letters: HANZI,
  },
};

function withTypo(random, text, letters) {
  const at = random.below(text.length);
  const other = /\d/.test(text[at]) ? String(random.below(10)) : letters[random.below(letters.length)];
  const [before, own, next, after] = [text.slice(0, at), text[at], text[at + 1] ?? '', text.slice(at + 2)];
  return before + [other + next, next, own + other + next, next + own][random.below(4)] + after;
}

/** Yields records in no order of `person`, which is the truth. About a third of them are altered copies. */
export function* madeUpPeople(records, { seed = 1, script = 'latin' } = {}) {
  const [random, words] = [new Random(seed), SCRIPTS[script]];
  const rank = (count) => Math.floor(10 * ((count / 10 + 1) ** random.next() - 1));
  const digits = (count) => Array.from({ length: count }, () => random.below(10)).join('');
  const day = () => new Date(Date.UTC(1935, 0, 1 + random.below(31_000))).toISOString().slice(0, 10);
  const phone = () => `1${3 + random.below(6)}${digits(9)}`;
  function home() {
    const town = rank(2000);
    const address = words.address(rank(20_000), 1 + rank(300));
    return { address, town: words.town(town), postcode: String(10_000 + 40 * town + random.below(8)) };
  }
  function copyOf(person) {
    const copy = { ...person, ...(random.chance(0.1) && home()) };
    if (random.chance(0.1)) copy.phone = phone();
    if (random.chance(0.03)) copy.surname = words.surname(rank(50_000));
    if (random.chance(0.03)) [copy.given_name, copy.surname] = [copy.surname, copy.given_name];
    if (random.chance(0.05)) copy.born = `${copy.born.slice(0, -1)}${1 + random.below(8)}`;
    for (const column of PEOPLE_COLUMNS)
      if (column !== 'born' && random.chance(0.12))
        copy[column] = withTypo(random, copy[column], words.letters);
    return copy;
  }
  const all = [];
  for (let person = 0; all.length < records;) {
    const household = { surname: words.surname(rank(50_000)), ...home(), phone: phone() };
    do {
      const own = { person: person++, ...household, given_name: words.given_name(rank(3000)), born: day() };
      if (random.chance(0.7)) own.phone = phone();
      all.push(own);
      while (random.chance(1 / 3)) all.push(copyOf(own));
    } while (random.chance(0.4));
  }
  all.length = records;
  for (let left = records; left > 0; left--) {
    const at = random.below(left);
    const record = all[at];
    all[at] = all[left - 1];
    const cells = PEOPLE_COLUMNS.map((column) => [column, random.chance(0.04) ? '' : record[column]]);
    yield { id: `${record.person}-${left}`, ...Object.fromEntries(cells) };
  }
}

const personOf = (id) => id.split('-')[0];

/** Of pairs of ids, against all the ids that were made. */
export function accuracyOf(pairs, ids) {
  const sizes = new Map();
  let matches = 0;
  for (const person of ids.map(personOf)) {
    matches += sizes.get(person) ?? 0;
    sizes.set(person, (sizes.get(person) ?? 0) + 1);
  }
  const right = pairs.filter(({ a, b }) => personOf(a) === personOf(b)).length;
  return {
    precision: right / pairs.length,
    recall: right / matches,
    f1: (2 * right) / (pairs.length + matches),
  };
}
