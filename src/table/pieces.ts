import type { MapSource } from '../engine/engine.js';
import { bytesOf, openedPart } from '../engine/splits.js';
import { isTypedTable } from '../formats/typed-table.js';
import { streamAt } from '../io/read-at.js';
import { peek } from '../io/streams.js';
import type { Source, TablePlan } from './plan.js';
import type { TablePiece } from './reader.js';

/** What the engine reads. Of a typed table, that is only the columns in use, unless whole rows are to be listed. */
export function mapSourceOf(source: Source, listRejects = false): MapSource<TablePlan> {
  const { content, plan, skip, only } = source;
  if (!isTypedTable(content)) return { ...source, content };
  const { width, used } = plan.dialect;
  const cells = [...plan.header.keys()].filter(
    (cell) => cell < width && (listRejects || used.includes(cell)),
  );
  const selection = { cells, roleCells: Object.values(plan.cells), skip, only };
  const { remoteSplits, scan } = content;
  return {
    ...source,
    splits: (size) => content.splits({ ...selection, size }),
    remoteSplits: remoteSplits && ((size) => remoteSplits({ ...selection, size })),
    scan: scan && ((size) => scan({ ...selection, size })),
  };
}

export interface FirstPieces {
  readonly pieces: Omit<TablePiece, 'source'>[];
  /** They are the whole table. */
  readonly whole: boolean;
  /** The table again, since a pipe gives its start only once. */
  readonly source: Source;
}

/** About the first `size` bytes of a table, to be read on the spot. */
export async function firstPieces(source: Source, size: number): Promise<FirstPieces> {
  const [{ plan }, mapped] = [source, mapSourceOf(source)];
  const pieces: FirstPieces['pieces'] = [];
  if ('splits' in mapped) {
    let taken = 0;
    for await (const split of mapped.splits(size)) {
      if (taken >= size) return { pieces, whole: false, source };
      const bytes = bytesOf(split.content);
      pieces.push({ plan, bytes, part: await openedPart(split), first: taken === 0, final: true });
      taken += split.size ?? bytes.length;
    }
    return { pieces, whole: taken <= size, source };
  }
  const { content } = mapped;
  const chunks = typeof content === 'function' ? content() : streamAt(content.path, content.size);
  const start = await peek(chunks, size + 1);
  const whole = start.head.length <= size;
  const bytes = whole ? start.head : start.head.subarray(0, start.head.lastIndexOf(source.newline, size) + 1);
  pieces.push({ plan, bytes, first: true, final: true });
  if (!source.readableAgain) return { pieces, whole, source: { ...source, content: () => start.chunks } };
  await start.close();
  return { pieces, whole, source };
}
