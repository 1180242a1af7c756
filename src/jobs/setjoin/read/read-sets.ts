import { pack, unpackEach } from '../../../columns/block.js';
import { textOf } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { groupByKey, groupsOf, pick } from '../../../columns/sort.js';
import { Dictionary, TextList, Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { HIVE_DELIMITER, hiveItems } from '../../../formats/delimited/hive.js';
import { isNullWord } from '../../../table/values/ids.js';
import { isNestedTooDeep } from '../../../formats/json/json-size.js';
import { cellText } from '../../../formats/json/line-rows.js';
import { PieceReader, type ReadParams, type ReadResult, type TablePiece } from '../../../table/reader.js';
import { isEmpty, type Rows } from '../../../columns/rows.js';
import type { TableSpec } from '../../../table/spec.js';
import { CellDictionary, newInts, wasm } from '../../../columns/workspace.js';
import { SetCollector } from './collector.js';
import { NullWords } from './null-words.js';

export const SETS: TableSpec = {
  orLines: 'sets',
  shapes: [
    {
      name: 'tokens',
      roles: {
        id: { names: ['set_id', 'set', 'id', '编号'], id: true },
        token: { names: ['token', 'item', 'element', '元素'] },
      },
    },
  ],
};

export interface ReadSetsParams extends ReadParams {
  readonly partitions: number;
}

/** Undefined if the text is not a JSON array. */
function itemsOf(json: string): string[] | undefined {
  if (isNestedTooDeep(json)) return undefined;
  try {
    const items: unknown = JSON.parse(json);
    return Array.isArray(items) ? items.map(cellText).filter((item) => item !== '') : undefined;
  } catch {
    return undefined;
  }
}

/** Numbers the tokens of a batch. `totals` gets their count up to the end of each row, or -1 for a row that is no list. */
type Tokenizer = (rows: Rows, totals: Int32Array) => Int32Array;

function wordTokenizer(dictionary: CellDictionary): Tokenizer {
  let [starts, ends, codes] = [newInts(0), newInts(0), newInts(0)];
  return ({ rowStarts, rowEnds, count }, totals) => {
    // A word and the space after it take two bytes at least.
    const most = 2 + ((rowEnds[count - 1] - rowStarts[0]) >> 1);
    if (most > codes.length) [starts, ends, codes] = [0, 1, 2].map(() => newInts(most + (most >> 1)));
    const lists = [starts.byteOffset, ends.byteOffset, totals.byteOffset];
    dictionary.internAll(
      starts,
      ends,
      wasm.splitWords(rowStarts.byteOffset, rowEnds.byteOffset, count, ...lists),
      codes,
    );
    return codes;
  };
}

function arrayTokenizer(dictionary: CellDictionary): Tokenizer {
  const tokens = new TextList();
  return ({ bytes, rowStarts, rowEnds, count }, totals) => {
    tokens.clear();
    for (let row = 0; row < count; row++) {
      const items = itemsOf(textOf(bytes, rowStarts[row], rowEnds[row]) || '[]');
      for (const item of items ?? []) tokens.addString(item);
      totals[row] = items ? tokens.count : -1;
    }
    return dictionary.numbersOf(tokens.texts());
  };
}

/** One set a line. */
export const readSetLines = kernel<ReadSetsParams, ReadResult & { sets: number }, TablePiece>(
  import.meta.url,
  'readSetLines',
  (params) => (task, piece) => {
    const reader = new PieceReader(task, piece, params);
    const [sets, lines, dictionary] = [new SetCollector(), new IntList(), new CellDictionary()];
    const tokenize = (piece.plan.syntax === 'lines' ? wordTokenizer : arrayTokenizer)(dictionary);
    const [totals, tokens, nullWords] = [newInts(reader.rows.capacity), new TextList(), new NullWords()];
    while (reader.next()) {
      const codes = tokenize(reader.rows, totals);
      const unseen = dictionary.newTexts();
      for (const token of nullWords.amongTexts(unseen)) sets.ignore(tokens.count + token);
      tokens.addAll(unseen);
      for (let row = 0, from = 0; row < reader.rows.count; row++) {
        if (totals[row] < 0) reader.rejectUnparsed(row, 'bad_json');
        else if (sets.add(codes, from, (from = totals[row]))) lines.push(reader.rows.lines[row]);
        else reader.rejectOtherKind(row, 'empty_set');
      }
    }
    sets.emit(task, tokens.texts(), { ids: Texts.from([]), lines: lines.contents() }, params.partitions);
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
    const isHive = piece.plan.dialect.delimiter === HIVE_DELIMITER;
    const [id, token] = [reader.cells('id'), reader.cells('token')];
    const [idList, tokenList, nullWords] = [new TextList(), new TextList(), new NullWords()];
    while (reader.next()) {
      for (const row of nullWords.among(token, rows.count)) token.ends[row] = token.starts[row];
      for (let row = 0; row < rows.count; row++) {
        if (isEmpty(id, row)) reader.rejectUnparsed(row, 'missing_id');
        else if (isEmpty(token, row)) reader.rejectOtherKind(row, 'missing_token');
        else {
          // In JSON and in Hive's text, a record may list all its tokens.
          const isArray = piece.plan.syntax === 'json' && rows.bytes[token.starts[row]] === 0x5b;
          const split = isHive ? hiveItems : isArray ? itemsOf : undefined;
          const items = split?.(rows.string(token, row))?.filter((item) => !isNullWord(item));
          if (items?.length === 0) reader.rejectOtherKind(row, 'missing_token');
          else if (items) for (const item of items) tokenList.addString(item);
          else tokenList.add(rows.view, token.starts[row], token.ends[row]);
          while (idList.count < tokenList.count) idList.add(rows.view, id.starts[row], id.ends[row]);
        }
      }
    }
    const [ids, tokens] = [idList.texts(), tokenList.texts()];
    for (const [partition, chosen] of groupsOf(ids.partitions(params.partitions), params.partitions)) {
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
      const ids = new Dictionary();
      const tokens = new Dictionary();
      const idOfRow = new IntList();
      const tokenOfRow = new IntList();
      for (const block of unpackEach<TokenRows>(task.blocks('rows'))) {
        for (let row = 0; row < block.ids.count; row++) {
          idOfRow.push(ids.internFrom(block.ids, row));
          tokenOfRow.push(tokens.internFrom(block.tokens, row));
        }
      }
      const { starts, order } = groupByKey(idOfRow.contents(), ids.count);
      const [sets, codes] = [new SetCollector(), pick(tokenOfRow.values, order)];
      for (let id = 0; id < ids.count; id++) sets.add(codes, starts[id], starts[id + 1]);
      sets.emit(task, tokens.texts(), { ids: ids.texts(), lines: new Int32Array(0) }, partitions);
      return { sets: sets.count };
    },
);
