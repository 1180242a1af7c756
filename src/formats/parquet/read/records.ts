import { copyOf } from '../../../columns/bytes.js';
import { damaged } from './page-header.js';
import type { Page, Pages, PagesOf } from './pages.js';
import type { Column, Leaf } from './schema.js';
import { type Scalar, scalarsOf, spell } from './spelling.js';

/** What a row has in a column. A map is a `Map`, and a struct an object. */
export type Nested = Scalar | null | Nested[] | Map<Nested, Nested> | { [name: string]: Nested };

/** Walks the slots of one leaf. */
class Cursor {
  private slot = 0;
  private page?: Page;
  private scalar!: (code: number) => Scalar;

  constructor(private readonly pages: Pages) {}

  /** 0 at the end, as at the start of a row. */
  get repetition(): number {
    return this.pages.seek(this.slot)
      ? (this.pages.page.repetitions?.[this.slot - this.pages.first] ?? 0)
      : 0;
  }

  get definition(): number {
    const { pages, slot } = this;
    pages.require(slot);
    return pages.page.definitions?.[slot - pages.first] ?? pages.leaf.definition;
  }

  skip(): void {
    this.slot++;
  }

  take(): Scalar {
    const { pages } = this;
    if (this.definition < pages.leaf.definition) throw damaged(pages.name);
    if (this.page !== pages.page)
      this.scalar = scalarsOf(pages.name, pages.leaf, (this.page = pages.page).values);
    const at = this.slot++ - pages.first;
    return this.scalar(this.page.codes?.[at] ?? at);
  }
}

type Read = () => Nested;

/** The list that old writers wrote has its items directly in the repeated field. */
const itemOf = ({ name, children: [repeated] }: Column): Column | undefined =>
  repeated.children.length === 1 && repeated.name !== 'array' && repeated.name !== `${name}_tuple`
    ? repeated.children[0]
    : undefined;

/** Gives a column's value in one row after another. `convert` sees each value of a leaf. */
export function columnReader(
  column: Column,
  pagesOf: PagesOf,
  convert = (_: Leaf, value: Scalar): Scalar => (value instanceof Uint8Array ? copyOf(value) : value),
): Read {
  const cursors = new Map(column.leaves.map((leaf) => [leaf, new Cursor(pagesOf(leaf))]));
  function presentValue(node: Column): Read {
    const { children, shape, leaves } = node;
    const cursor = cursors.get(leaves[0])!;
    if (children.length === 0) return () => convert(leaves[0], cursor.take());
    if (shape === 'list') return reader(children[0], itemOf(node) && reader(itemOf(node)!));
    const fields = (shape === 'map' ? children[0] : node).children.map(
      (child) => [child.name, reader(child)] as const,
    );
    if (shape !== 'map') return () => Object.fromEntries(fields.map(([name, read]) => [name, read()]));
    const entries = reader(children[0], () => fields.map(([, read]) => read()));
    return () => new Map(entries() as [Nested, Nested][]);
  }
  function reader(node: Column, given?: Read): Read {
    if (node.leaves.length === 0) return () => null;
    const [own, read] = [node.leaves.map((leaf) => cursors.get(leaf)!), given ?? presentValue(node)];
    return () => {
      if (own[0].definition < node.definition) {
        for (const cursor of own) cursor.skip();
        return node.isRepeated ? [] : null;
      }
      if (!node.isRepeated) return read();
      const items = [read()];
      while (own[0].repetition === node.repetition) items.push(read());
      return items;
    };
  }
  return reader(column);
}

const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

/** As SQL shows it: `[a, b]`, `{'x': 1}` and `{key=value}`. */
export function nestedText(value: Nested): string {
  if (value === null) return 'NULL';
  if (Array.isArray(value)) return `[${value.map(nestedText).join(', ')}]`;
  if (value instanceof Map)
    return `{${[...value].map((entry) => entry.map(nestedText).join('=')).join(', ')}}`;
  if (typeof value === 'object')
    return `{${Object.entries(value)
      .map(([name, field]) => `${quoted(name)}: ${nestedText(field)}`)
      .join(', ')}}`;
  return /^$|^\s|\s$|^null$|["'(),:=[\]{}]/i.test(String(value)) ? quoted(String(value)) : String(value);
}

/** Within a nested value, a float keeps its point. */
export const spellWithin = (leaf: Leaf, value: Scalar): string =>
  leaf.kind === 'float' ? spell(leaf, value).replace(/^-?\d+$/, '$&.0') : spell(leaf, value);
