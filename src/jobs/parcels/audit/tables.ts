import { ByteBuffer, compareText } from '../../../columns/bytes.js';
import { type OutputColumn, RowEncoder, type RowFormat } from '../../../formats/encode/encoder.js';
import type { Sheet } from '../../../formats/xlsx/sheet-rows.js';
import type { Say } from '../../../language/say.js';
import { type AuditedPatch, type Figure, fieldsOf, type Line, valueOf } from './figures.js';

// The audit as tables: the long one, and the others of a workbook.

export interface Audit {
  readonly patches: readonly AuditedPatch[];
  readonly layers: readonly string[];
  readonly figures: readonly Figure[];
}

type Row = (string | number)[];

export function* encodeRows(
  rows: Iterable<Row>,
  format: RowFormat,
  onGuard?: (cells: number) => void,
): Generator<Uint8Array> {
  const out = new ByteBuffer();
  const encoder = new RowEncoder(out, format);
  for (const row of rows) {
    for (const cell of row) {
      if (typeof cell === 'string') encoder.string(cell);
      else encoder.verbatim(String(cell));
    }
    encoder.end();
    if (out.length < 2 ** 18) continue;
    yield out.contents();
    out.length = 0;
  }
  onGuard?.(encoder.guarded);
  if (out.length > 0) yield out.contents();
}

export function* longRows({ patches, layers, figures }: Audit): Generator<Row> {
  for (const { name, lines } of patches)
    for (const line of lines)
      yield [
        name,
        layers[line.layer],
        line.class,
        ...line.figures.map((one, at) => valueOf(figures[at], one)),
      ];
}

export interface Total extends Line {
  patches: number;
}

const keyOf = (line: Line): string => `${line.layer} ${line.class}`;

/** Over all patches, in the order of a patch's lines. The sum of the shares means nothing. */
export function totalsOf(lines: readonly Line[]): Total[] {
  const totals = new Map<string, Total>();
  for (const line of lines) {
    if (!totals.has(keyOf(line)))
      totals.set(keyOf(line), { ...line, figures: line.figures.map(() => 0), patches: 0 });
    const total = totals.get(keyOf(line))!;
    line.figures.forEach((number, at) => (total.figures[at] += number));
    total.patches++;
  }
  return [...totals.values()].sort(
    (a, b) =>
      a.layer - b.layer || Number(a.class === '') - Number(b.class === '') || compareText(a.class, b.class),
  );
}

/** The patches' own figures, added up. */
export const grandTotal = ({ patches }: Audit): Total | undefined =>
  totalsOf(patches.map(({ figures }) => ({ layer: 0, class: '', figures }))).at(0);

/** What a line is called where its layer is not beside it. */
export const titleOf = (say: Say, { layers }: Audit, line: Line): string =>
  line.layer > 0 ? layers[line.layer] : line.class || say('No parcel');

export function sheetsOf(audit: Audit, say: Say): Sheet[] {
  const { patches, layers, figures } = audit;
  const found = totalsOf(patches.flatMap(({ lines }) => lines));
  // That no patch lies on a control is a finding too.
  const totals = layers.flatMap((_, layer) => {
    const own = found.filter((total) => total.layer === layer);
    return own.length > 0 || layer === 0
      ? own
      : [{ layer, class: '', figures: figures.map(() => 0), patches: 0 }];
  });
  const text = (name: string): OutputColumn => ({ name: say(name), type: 'text' });
  const number = ({ name, decimals }: Figure, title = say(name)): OutputColumn => ({
    name: title,
    type: 'decimal',
    decimals,
  });
  const sheet = (name: string, columns: OutputColumn[], rows: Iterable<Row>): Sheet => ({
    name,
    columns,
    rows: encodeRows(rows, { syntax: 'csv', columns, guard: false }),
  });
  const areas = [...figures.keys()].filter((at) => figures[at].squareMetres);

  const places = new Map(totals.map((total, place) => [keyOf(total), place]));
  function* wideRows(at: number): Generator<Row> {
    for (const patch of patches) {
      const cells = totals.map(() => 0);
      for (const line of patch.lines) cells[places.get(keyOf(line))!] = line.figures[at];
      yield [patch.name, ...[patch.figures[at], ...cells].map((cell) => valueOf(figures[at], cell))];
    }
  }
  const [wide, ...inOtherUnit] = areas.map((at) => {
    const { unit } = figures[at];
    const columns = totals.map((total) => number(figures[at], titleOf(say, audit, total)));
    const name = say`Patches (${say(unit)})`;
    return sheet(name, [text('patch'), number(figures[at]), ...columns], wideRows(at));
  });

  const rowOf = (layer: string, kind: string, total: Total): Row => [
    layer,
    kind,
    total.patches,
    ...areas.map((at) => valueOf(figures[at], total.figures[at])),
  ];
  const [all, parcels] = [grandTotal(audit), say(layers[0])];
  const summed = [
    ...totals
      .filter(({ layer }) => layer === 0)
      .map((total) => rowOf(parcels, titleOf(say, audit, total), total)),
    ...(all ? [rowOf(say('Total'), '', all)] : []),
    ...totals.filter(({ layer }) => layer > 0).map((total) => rowOf(layers[total.layer], '', total)),
  ];
  const count: OutputColumn = { name: say('patches'), type: 'integer' };
  return [
    wide,
    sheet(
      say('Details'),
      [...fieldsOf([]).map(({ name }) => text(name)), ...figures.map((figure) => number(figure))],
      longRows({ ...audit, layers: layers.with(0, parcels) }),
    ),
    sheet(
      say('Totals'),
      [text('layer'), text('class'), count, ...areas.map((at) => number(figures[at]))],
      summed,
    ),
    ...inOtherUnit,
  ];
}
