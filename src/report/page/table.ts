import type { Cell, Comparison, Row } from '../model.js';
import { element, format, formatAlike, say } from './dom.js';

const [PAGE_ROWS, PRINTED_ROWS] = [10, 50];
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

const compare = (a: Cell, b: Cell): number =>
  typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a ?? ''), String(b ?? ''));

/** A table that sorts, filters and pages. With `onChoose`, each row has a button that chooses it. */
export class DataTable {
  readonly node: HTMLElement;
  private readonly body = element('tbody');
  private readonly status = element('span', { role: 'status' });
  private readonly heads: HTMLElement[];
  private readonly isNumber: boolean[];
  /** Each column's numbers have as many decimals, so that they line up. */
  private readonly spellings: ((cell: Cell) => string)[];
  private readonly turns = [-1, 1].map((step) =>
    element(
      'button',
      {
        type: 'button',
        ariaLabel: step < 0 ? say('Previous page') : say('Next page'),
        onclick: () => this.show(this.page + step),
      },
      step < 0 ? '‹' : '›',
    ),
  );
  private readonly filter = element('input', {
    type: 'search',
    placeholder: say('Filter'),
    ariaLabel: say('Filter the table'),
  });
  private readonly rows: Cell[][];
  private order: number[];
  private page = 0;
  private chosen?: number;
  private hasChosen = false;

  constructor(
    columns: readonly string[],
    private readonly items: readonly Row[],
    private readonly onChoose?: (row: number | undefined) => void,
  ) {
    const rows = (this.rows = items.map(({ cells }) => cells));
    this.order = [...rows.keys()];
    this.isNumber = columns.map((_, column) => rows.some((row) => typeof row[column] === 'number'));
    this.spellings = columns.map((_, column) => formatAlike(rows.map((row) => row[column])));
    this.heads = columns.map((name, column) =>
      element(
        'th',
        { scope: 'col', className: this.isNumber[column] ? 'number' : '' },
        element('button', { type: 'button', onclick: () => this.sortBy(column) }, name),
      ),
    );
    this.filter.oninput = () => {
      this.show(0);
      // What is shown of the chosen row must not outlast it.
      const found = this.found();
      if (this.hasChosen && !found.includes(this.chosen!)) this.choose(found.at(0));
    };
    const table = element(
      'table',
      { className: onChoose ? 'data choosable' : 'data' },
      element('thead', {}, element('tr', {}, ...this.heads)),
      this.body,
    );
    table.style.setProperty('--columns', String(columns.length));
    const tools = element(
      'div',
      { className: 'tools' },
      this.filter,
      this.status,
      ...(rows.length > PAGE_ROWS ? this.turns : []),
    );
    this.node = element('div', {}, tools, element('div', { className: 'scrolls', tabIndex: 0 }, table));
    this.show(0);
    addEventListener('beforeprint', () => this.show(this.page, PRINTED_ROWS));
    addEventListener('afterprint', () => this.show(this.page));
  }

  /** Chooses a row, and turns to its page. */
  reveal(row: number): void {
    this.filter.value = '';
    this.show(Math.floor(this.order.indexOf(row) / PAGE_ROWS));
    this.choose(row);
    this.body.querySelector('[aria-current]')?.scrollIntoView({ block: 'start' });
  }

  choose(row: number | undefined): void {
    [this.chosen, this.hasChosen] = [row, true];
    for (const line of this.body.rows) line.ariaCurrent = line.dataset.row === String(row) ? 'true' : null;
    this.onChoose?.(row);
  }

  private sortBy(column: number): void {
    const sign = this.heads[column].ariaSort === 'ascending' ? -1 : 1;
    for (const head of this.heads) head.ariaSort = null;
    this.heads[column].ariaSort = sign > 0 ? 'ascending' : 'descending';
    this.order = this.order.toSorted((a, b) => sign * compare(this.rows[a][column], this.rows[b][column]));
    this.show(0);
  }

  private found(): number[] {
    const wanted = this.filter.value.trim().toLowerCase();
    const hasIt = (cell: Cell): boolean => `${cell ?? ''} ${format(cell)}`.toLowerCase().includes(wanted);
    return this.order.filter(
      (row) => !wanted || this.rows[row].some(hasIt) || this.items[row].keywords?.some(hasIt),
    );
  }

  private show(page: number, count = PAGE_ROWS): void {
    const found = this.found();
    const last = Math.max(0, Math.ceil(found.length / PAGE_ROWS) - 1);
    this.page = Math.min(last, Math.max(0, page));
    const [start, total] = [this.page * PAGE_ROWS, format(found.length)];
    const range = `${format(Math.min(start + 1, found.length))}–${format(Math.min(start + count, found.length))}`;
    this.status.textContent = say`${range} of ${total}`;
    // A disabled button would drop the keyboard's focus.
    this.turns.forEach((button, at) => (button.ariaDisabled = String(this.page === (at ? last : 0))));
    this.body.replaceChildren(...found.slice(start, start + count).map((row) => this.lineOf(row)));
  }

  private lineOf(row: number): HTMLElement {
    const cells = this.rows[row].map((cell, column) => {
      const content =
        this.onChoose && column === 0
          ? element('button', { type: 'button' }, format(cell) || '—')
          : this.spellings[column](cell);
      return element(
        'td',
        { className: this.isNumber[column] ? 'number' : format(cell).length > 40 ? 'long' : '' },
        content,
      );
    });
    const line = element('tr', { ariaCurrent: row === this.chosen ? 'true' : null }, ...cells);
    line.dataset.row = String(row);
    if (this.onChoose) line.onclick = () => this.choose(row);
    return line;
  }
}

export function plainTable(columns: readonly string[], items: readonly Row[]): Node {
  const head = element('tr', {}, ...columns.map((name) => element('th', { scope: 'col' }, name)));
  const rows = items.map(({ cells }) =>
    element('tr', {}, ...cells.map((cell) => element('td', {}, format(cell) || '—'))),
  );
  const table = element(
    'table',
    { className: 'data plain' },
    element('thead', {}, head),
    element('tbody', {}, ...rows),
  );
  return element('div', { className: 'scrolls', tabIndex: 0 }, table);
}

/** The text, with the stretch in which it differs from the first record's marked. */
function marked(text: string, first: string): (Node | string)[] {
  if (text === first) return [text];
  const [own, other] = [[...text], [...first]];
  let [start, end] = [0, 0];
  while (start < own.length && own[start] === other[start]) start++;
  while (end < Math.min(own.length, other.length) - start && own.at(-1 - end) === other.at(-1 - end)) end++;
  const part = (from: number, to?: number): string => own.slice(from, to).join('');
  return [part(0, start), element('mark', {}, part(start, own.length - end) || '‸'), part(own.length - end)];
}

export function comparison({ fields, records }: Comparison): Node {
  const head = element(
    'tr',
    {},
    element('td'),
    ...records.map(({ name }) => element('th', { scope: 'col' }, name)),
  );
  const rows = fields.map((field, at) =>
    element(
      'tr',
      {},
      element('th', { scope: 'row' }, field),
      ...records.map(({ cells }) =>
        element(
          'td',
          { className: cells[at].length > 30 ? 'long' : '' },
          ...marked(cells[at], records[0].cells[at]),
        ),
      ),
    ),
  );
  return element(
    'div',
    { className: 'scrolls', tabIndex: 0 },
    element('table', { className: 'data' }, element('thead', {}, head), element('tbody', {}, ...rows)),
  );
}
