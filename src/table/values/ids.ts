// What is not an id. Each of these texts stands for many people or things, and would make them one.

/** `missing` is treated as an empty cell; the others are reasons to reject a row. */
export type IdFault = 'missing' | 'placeholder_id' | 'masked_id' | 'rounded_id';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** What databases, spreadsheets, R and pandas write for no value, in any letter case. */
const NULL_WORDS = words(String.raw`
  null (null) <null> [null] none (none) <none> <nil> n/a n.a. n.a <na> \n undefined (blank) (empty) (空白) 空 空值
  #n/a #na #null! #value! #ref! #name? #num! #div/0!`);
/** In other letter cases these are names, as Nan, Na, Nat and Nil are. */
const CASED_NULL_WORDS = words('NA NaN nan NAN NaT nil NIL');

/** In lower case, without spaces, `_` and `-`. The numbers are where integers overflow. */
const PLACEHOLDERS = words(`
  unknown unlicensed unlicenced unregistered unrecognised unrecognized unidentified unassigned unspecified
  unreadable unread unavailable notread noread noplate nocard noid nonumber nodata notavailable notapplicable
  notknown notprovided notfound notset missing invalid anonymous redacted
  无 暂无 未知 不详 不明 待定 匿名 未填 未填写 未登记 未提供 无效 无卡 无卡号 未知卡号 未知车辆 未知站点 未知车站
  无牌 无牌车 无车牌 无号牌 未上牌 未识别 无法识别 车牌未识别 未知车牌
  2147483647 4294967295 9223372036854775807 18446744073709551615`);

/** The texts that only their own spelling shows to be no ids. */
export const ID_WORDS: readonly string[] = [...NULL_WORDS, ...CASED_NULL_WORDS, ...PLACEHOLDERS];

const [nullWords, casedNullWords, placeholders] = [NULL_WORDS, CASED_NULL_WORDS, PLACEHOLDERS].map(
  (list) => new Set(list),
);

const ONLY_DASHES = /^[-‐-―−－_./\\?？\s]*$/;
/** Shorter runs are fleet numbers, such as `0`, `000` and `9999`. */
const FILLER = /^(0{5,}|9{6,}|f{6,}|x{3,}|(\d)\2{8,})$/;
const SENTINEL = /^-(1|9{2,})$/;
/** Codes have an X now and then, but not four; a Chinese plate has two at most. */
const MASK =
  /[*＊]|#{3}|\d(\.{3}|…)\d|[•●×]{2}|\d(X{4}|x{4})|(X{4}|x{4})[- ]?\d|^\p{sc=Han}[A-Z].*(XXX|xxx)/u;
/** A name of six letters or more may have a star of its own: `*ST康美药业`, `E*TRADE`, or `Nation*` with a footnote. */
const STARRED_NAME =
  /^(?=(?:\P{L}*\p{L}){6})(?:[^*\d@]|^\*(?=ST)|(?<=[A-Za-z] ?)\*(?=[A-Z])|(?<=[a-z]{4})\*$)+$/u;
/** As a spreadsheet shows a long number, and as programs print a double of more than 15 digits. */
const ROUNDED = /^-?(\d([.,]\d+)?e\+\d{2,3}|\d\.\d+e(1[5-9]|[2-9]\d)|\d{16,}\.0+)$/i;

export const isNullWord = (text: string): boolean =>
  casedNullWords.has(text) || nullWords.has(text.toLowerCase()) || ONLY_DASHES.test(text);

/** A whole number that has passed through a column of floats is still itself: `70012.0` is `70012`. */
export const withoutZeroFraction = (text: string): string => text.replace(/(?<=^-?\d{1,15})\.0+$/, '');

/** What a column's first cells show about ids that say nothing by themselves. */
export interface IdEvidence {
  /** A spreadsheet keeps 15 digits, and has made zeros of the rest. */
  readonly isCut?: boolean;
  /** The ids are long codes, so a `0` among them is a default and not the first of a count. */
  readonly isLong?: boolean;
}

const KEPT_DIGITS = 15;
const CUT = /^[1-9]\d{14}0+$/;
/** Chance gives so many zeros once in a thousand columns. */
const ZEROS_TO_BE_SURE = 3;

export function idEvidenceOf(sample: readonly string[]): IdEvidence {
  const ids = [...new Set(sample)].filter((id) => !whyNoId(id) && !/^0+$/.test(id));
  const long = ids.filter((id) => id.length > KEPT_DIGITS && /^\d+$/.test(id));
  const lostDigits = long.reduce((all, id) => all + id.length - KEPT_DIGITS, 0);
  return {
    isCut: lostDigits >= ZEROS_TO_BE_SURE && long.every((id) => CUT.test(id)),
    isLong: ids.length > 1 && ids.every((id) => /^[\dA-F]{8,}$/i.test(id)),
  };
}

/** Undefined for an ordinary id. The text is trimmed, as cells are. */
export function whyNoId(text: string, { isCut, isLong }: IdEvidence = {}): IdFault | undefined {
  if (isNullWord(text.normalize('NFKC'))) return 'missing';
  const id = withoutZeroFraction(text);
  const bare = id.toLowerCase().replace(/(?<=..)[\s_:-]+(?=.)/g, '');
  if (placeholders.has(bare) || FILLER.test(bare) || SENTINEL.test(id) || (isLong && /^0+$/.test(id)))
    return 'placeholder_id';
  if (MASK.test(id) && (!STARRED_NAME.test(id) || MASK.test(id.replaceAll('*', '')))) return 'masked_id';
  return ROUNDED.test(id) || (isCut && CUT.test(id)) ? 'rounded_id' : undefined;
}

const EXPLANATIONS = {
  placeholder_id: ['are placeholders', 'Check with --map that it is the right column.'],
  masked_id: ['are masked', 'Ask for the whole ids, or for a keyed hash of them.'],
  rounded_id: [
    'were rounded by a spreadsheet or a column of floats',
    'Export the data again, with that column as text.',
  ],
};

export type IdReason = keyof typeof EXPLANATIONS;

export const isIdReason = (reason: string): reason is IdReason => Object.hasOwn(EXPLANATIONS, reason);

/** Says what is wrong with a column's ids, and what to do. */
export function explainNoIds(file: string, column: string, reason: IdReason, example?: string): string {
  const [what, remedy] = EXPLANATIONS[reason];
  const suchAs = example === undefined ? '' : `, such as ${example}`;
  return `${file}: ids in "${column}" ${what}${suchAs}. Each may stand for many, so their rows are rejected as ${reason}. ${remedy}`;
}

/** Likewise for one cell of a file whose rows cannot be rejected. */
export function explainNoId(place: string, column: string, reason: IdReason, id: string): string {
  const [what, remedy] = EXPLANATIONS[reason];
  return `${place}: ids in "${column}" ${what}, such as ${id}, which may stand for many (${reason}). ${remedy} Or remove the row.`;
}
