import { pack, unpackEach } from '../columns/block.js';
import { utf8, viewOf } from '../columns/bytes.js';
import { IntList } from '../columns/int-list.js';
import { groupsOf } from '../columns/sort.js';
import { Dictionary, TextList, Texts } from '../columns/texts.js';
import { kernel } from '../engine/engine.js';
import { cellText } from '../table/line-rows.js';
import { PieceReader, type ReadParams, type ReadResult, type TablePiece } from '../table/reader.js';
import { type Rows, spaceAt } from '../table/rows.js';
import type { TableSpec } from '../table/spec.js';
import { SetCollector } from './collector.js';

export const SETS: TableSpec = {
  orLines: true,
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

function addWords({ bytes, view, starts, ends }: Rows, sets: SetCollector): void {
  const end = ends[0];
  let start = starts[0];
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

/** False if the line is not a JSON array. */
function addItems(rows: Rows, sets: SetCollector): boolean {
  let items: unknown;
  try {
    items = JSON.parse(rows.string(0) || '[]');
  } catch {
    return false;
  }
  if (!Array.isArray(items)) return false;
  for (const token of items.map((item) => utf8(cellText(item)))) {
    if (token.length > 0) sets.addToken(viewOf(token), 0, token.length);
  }
  return true;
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
      if (piece.plan.syntax === 'lines') addWords(reader.rows, sets);
      else if (!addItems(reader.rows, sets)) {
        reader.rejectUnparsed('bad_json');
        continue;
      }
      if (sets.closeSet()) lines.push(reader.rows.line);
      else reader.rejectOtherKind('empty_set');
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
    const [id, token] = [reader.cell('id'), reader.cell('token')];
    const [idList, tokenList] = [new TextList(), new TextList()];
    while (reader.next()) {
      if (rows.isEmpty(id)) reader.rejectUnparsed('missing_id');
      else if (rows.isEmpty(token)) reader.rejectOtherKind('missing_token');
      else {
        idList.add(rows.view, rows.starts[id], rows.ends[id]);
        tokenList.add(rows.view, rows.starts[token], rows.ends[token]);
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
