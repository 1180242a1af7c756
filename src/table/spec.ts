import type { TextHints } from '../formats/source.js';

// What a job tells `table/` about the tables it reads.

export interface Role {
  /** Usual header names, the most specific first. The role's own name always counts, last if not listed. */
  readonly names: readonly string[];
  readonly optional?: boolean;
  /** Its cells are times; with `orSeconds`, perhaps seconds from the start of a simulation. */
  readonly time?: true | 'orSeconds';
  readonly number?: boolean;
  /**
   * Its cells tell things apart (see `ids.ts`). A word such as `NULL` is read as an empty cell. Any other
   * that is no id rejects its row or, with `orEmpty`, is read as empty too. With `orNone`, only
   * placeholders are: they are how such a column says that there was none.
   */
  readonly id?: boolean | 'orEmpty' | 'orNone';
  /** Its cells are degrees, as those of the roles `lon` and `lat` are. */
  readonly axis?: 'lon' | 'lat';
  /** If no column has one of its names, the job looks at all the others. */
  readonly sought?: boolean;
  /** The flag that named its column, where the user and not the job chooses the roles. */
  readonly flag?: string;
}

/** One set of roles that a command accepts, such as taps or trips. */
export interface Shape {
  readonly name: string;
  readonly roles: Readonly<Record<string, Role>>;
  /** Never taken for a file unless its layout says so. */
  readonly layoutOnly?: boolean;
  /** Taken only if all its roles are there, so that messages speak of the usual ones. */
  readonly lastResort?: boolean;
}

/** A known public layout. */
export interface Layout {
  readonly shape: string;
  /** Each role's column, by name or by number from 1. */
  readonly map: Readonly<Record<string, string | number>>;
  /** Recognises the layout without `--layout`, from a header or a first row joined by commas. */
  readonly firstRow?: RegExp;
  /** A line above the rows that might be taken for one. */
  readonly title?: RegExp;
  /** Names for the columns, where the files have no header. */
  readonly columns?: readonly string[];
}

export interface TableSpec extends TextHints {
  /** Tried in order. */
  readonly shapes: readonly Shape[];
  readonly layouts?: Readonly<Record<string, Layout>>;
  /** A side file's flag, which its roles take as a prefix in `--map`. */
  readonly prefix?: string;
  /** Files in a folder that are known not to be data. */
  readonly passOver?: RegExp;
  /** Text that is not a table is read as lines of one value, or of several, with the shape `lines`. */
  readonly orLines?: 'values' | 'sets';
}

/** Paths, folders, globs or `-`; or else the rows themselves. */
export type Input = string | readonly string[] | Iterable<object> | AsyncIterable<object>;

export interface NumberOptions {
  /** The decimal mark, for a file in which nothing settles whether `1,234` has thousands or decimals. */
  decimal?: 'point' | 'comma';
}
