import { pack, unpackEach } from '../columns/block.js';
import { textOf, utf8, viewOf } from '../columns/bytes.js';
import { IntList } from '../columns/lists.js';
import { groupsOf } from '../columns/sort.js';
import { Dictionary, TextList, Texts } from '../columns/texts.js';
import { kernel } from '../engine/engine.js';
import { cellText } from '../table/line-rows.js';
import { PieceReader, type ReadParams, type ReadResult, type TablePiece } from '../table/reader.js';
import { isEmpty, type Rows } from '../table/rows.js';
import type { TableSpec } from '../table/spec.js';
import { SetCollector } from './collector.js';

export const SETS: TableSpec = {
  orLines: 'sets',
  shapes: [
    {
      name: 'tokens',
      roles: {
        id: { names: ['set_id', 'set', 'id', '编号'] },
        token: { names: ['token', 'item', 'element', '元素'] },
      },
    },
  ],
};

export interface ReadSetsParams extends ReadParams {
  readonly partitions: number;
}

/** The width in bytes of the ASCII or ideographic space that begins here, or 0. */
function spaceAt(bytes: Uint8Array, at: number): number {
  const byte = bytes[at];
  if (byte <= 0x20) return byte === 0x20 || (byte >= 0x09 && byte <= 0x0d) ? 1 : 0;
  return byte === 0xe3 && bytes[at + 1] === 0x80 && bytes[at + 2] === 0x80 ? 3 : 0;
}

function addWords({ bytes, view, rowStarts, rowEnds }: Rows, row: number, sets: SetCollector): void {
  const end = rowEnds[row];
  let start = rowStarts[row];
  for (let at = start; at < end;) {
    const space = spaceAt(bytes, at);
    if (space === 0) {
      at++;
      continue;
    }
    if (at > start) sets.addToken(view, start, at);
    start = at += space;
  }
  if (end > start) sets.addToken(view, start, end);
}

/** Undefined if the text is not a JSON array. */
function itemsOf(json: string): string[] | undefined {
  try {
    const items: unknown = JSON.parse(json);
    return Array.isArray(items) ? items.map(cellText).filter((item) => item !== '') : undefined;
  } catch {
    return undefined;
  }
}

/** False if the line is not a JSON array. */
function addItems(rows: Rows, row: number, sets: SetCollector): boolean {
  const items = itemsOf(textOf(rows.bytes, rows.rowStarts[row], rows.rowEnds[row]) || '[]');
  for (const token of items?.map(utf8) ?? []) sets.addToken(viewOf(token), 0, token.length);
  return items !== undefined;
}

/** One set a line. */
export const readSetLines = kernel<ReadSetsParams, ReadResult & { sets: number }, TablePiece>(
  import.meta.url,
  'readSetLines',
  (params) => (task, piece) => {
    const reader = new PieceReader(task, piece, params);
    const sets = new SetCollector();
    const lines = new IntList();
    while (reader.next()) {
      for (let row = 0; row < reader.rows.count; row++) {
        if (piece.plan.syntax === 'lines') addWords(reader.rows, row, sets);
        else if (!addItems(reader.rows, row, sets)) {
          reader.rejectUnparsed(row, 'bad_json');
          continue;
        }
        if (sets.closeSet()) lines.push(reader.rows.lines[row]);
        else reader.rejectOtherKind(row, 'empty_set');
      }
    }
    sets.emit(task, { ids: Texts.from([]), lines: lines.contents() }, params.partitions);
    return { ...reader.finish(), sets: sets.count };
  },
);

interface TokenRows {
  ids: Texts;
  tokens: Texts;
}

/** One token a row. Rows go to the partition of their id. */
export const readTokenRows = kernel<ReadSetsParams, ReadResult & { sets: number }, TablePiece>(
  import.meta.url,
  'readTokenRows',
  (params) => (task, piece) => {
    const reader = new PieceReader(task, piece, params);
    const { rows } = reader;
    const [id, token] = [reader.cells('id'), reader.cells('token')];
    const [idList, tokenList] = [new TextList(), new TextList()];
    while (reader.next()) {
      for (let row = 0; row < rows.count; row++) {
        if (isEmpty(id, row)) reader.rejectUnparsed(row, 'missing_id');
        else if (isEmpty(token, row)) reader.rejectOtherKind(row, 'missing_token');
        else {
          // In JSON, a record may list all its tokens.
          const items =
            piece.plan.syntax === 'json' && rows.bytes[token.starts[row]] === 0x5b
              ? itemsOf(rows.string(token, row))
              : undefined;
          if (items) for (const item of items) tokenList.addString(item);
          else tokenList.add(rows.view, token.starts[row], token.ends[row]);
          while (idList.count < tokenList.count) idList.add(rows.view, id.starts[row], id.ends[row]);
        }
      }
    }
    const [ids, tokens] = [idList.texts(), tokenList.texts()];
    const partitionOf = new Int32Array(ids.count).map((_, row) => (ids.hash(row) >>> 20) % params.partitions);
    for (const [partition, chosen] of groupsOf(partitionOf, params.partitions)) {
      task.emit('rows', partition, pack<TokenRows>({ ids: ids.pick(chosen), tokens: tokens.pick(chosen) }));
    }
    return { ...reader.finish(), sets: 0 };
  },
);

export const gatherSets = kernel<{ partitions: number }, { sets: number }>(
  import.meta.url,
  'gatherSets',
  ({ partitions }) =>
    (task) => {
      const [ids, idOfRow, tokenList] = [new Dictionary(), new IntList(), new TextList()];
      for (const block of unpackEach<TokenRows>(task.blocks('rows'))) {
        for (let row = 0; row < block.ids.count; row++) {
          idOfRow.push(ids.internFrom(block.ids, row));
          tokenList.addFrom(block.tokens, row);
        }
      }
      const { view, starts } = tokenList.texts();
      const sets = new SetCollector();
      for (const [, rows] of groupsOf(idOfRow.contents(), ids.count)) {
        for (const row of rows) sets.addToken(view, starts[row], starts[row + 1]);
        sets.closeSet();
      }
      sets.emit(task, { ids: ids.texts(), lines: new Int32Array(0) }, partitions);
      return { sets: sets.count };
    },
);
