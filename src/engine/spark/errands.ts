import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { clamp, inLots, sum } from '../../columns/sort.js';
import { fileError } from '../../errors.js';
import { spool } from '../../io/spool.js';
import type { TempFolder } from '../../io/temp.js';
import type { FileRanges, Limits, MapSource, Split, SplitSource, Stretch, TextSource } from '../engine.js';
import { pieceSize } from '../pieces.js';
import { lengthOf } from '../splits.js';
import type { Errand } from './protocol.js';
import type { Session } from './session.js';
import { TEXT_CUTTER, type TextStretch } from './text-stretch.js';

// How the sources of `map` are shared out. The submitting machine only says which part of which file each task is to
// read. Every errand is given its piece numbers in advance, so tasks need not hear of each other.

const MB = 2 ** 20;
const [LEAST_TASK_BYTES, LARGEST_TASK_BYTES] = [2 ** 14, 256 * MB];
/** A `.gz` file is given piece numbers for this many times its size. If that is too few, the stage is run again. */
const GZIP_EXPANSION = 24;

export interface MapPlan {
  /** In the order of the input. */
  readonly errands: Errand[];
  /** The errands of each of Spark's tasks: first those that fetch their own input, then the parts of each scan. */
  readonly tasks: Errand[][];
  readonly fetching: number;
  readonly scans: string[];
}

type Share = { content: Split | Stretch; size: number; pieces: number };

async function textShares(
  session: Session,
  { content, gzipFile, name, newline, preamble, longestLine, estimatedSize }: TextSource<unknown>,
  pieceBytes: number,
  temp: TempFolder,
): Promise<Share[]> {
  let file = typeof content !== 'function' ? content : (gzipFile ?? (await spool({ temp }, content())));
  // Such a path means another file to each process.
  if (/^\/(dev|proc)\//.test(file.path)) file = await spool({ temp }, createReadStream(file.path));
  const path = await session.share(file.path);
  const share = (size: number, pieces: number, start?: number): Share => {
    const part: TextStretch = {
      name,
      newline,
      preamble,
      longestLine,
      fileSize: file.size,
      pieceBytes,
      start,
    };
    return { content: { cutter: TEXT_CUTTER, path, part, size, pieces }, size, pieces };
  };
  if (typeof content === 'function' && gzipFile)
    return [share(estimatedSize, Math.ceil((GZIP_EXPANSION * file.size) / pieceBytes) + 1)];
  return Array.from({ length: Math.ceil(file.size / pieceBytes) }, (_, piece) =>
    share(Math.min(pieceBytes, file.size - piece * pieceBytes), 1, piece * pieceBytes),
  );
}

async function shared(session: Session, { path, ranges }: FileRanges): Promise<FileRanges> {
  const moved: FileRanges['ranges'][0][] = [];
  for (const [start, end, own] of ranges) moved.push([start, end, own && (await session.share(own))]);
  return { path: await session.share(path), ranges: moved };
}

/** Bytes that only this process has are written to one file, which the tasks read like any other. */
async function splitShares(
  session: Session,
  { splits, remoteSplits = splits }: SplitSource<unknown>,
  pieceBytes: number,
  temp: TempFolder,
): Promise<Share[]> {
  const [given, path] = [[] as (Split | Stretch)[], temp.newFile('.tmp')];
  const file = await open(path, 'w', 0o600);
  try {
    let written = 0;
    for await (const split of remoteSplits(pieceBytes)) {
      if ('cutter' in split || !(split.content instanceof Uint8Array) || split.content.length === 0) {
        given.push(split);
        continue;
      }
      await file.appendFile(split.content);
      given.push({ ...split, content: { path, ranges: [[written, (written += split.content.length)]] } });
    }
  } catch (error) {
    throw fileError(path, error);
  } finally {
    await file.close();
  }
  const shares: Share[] = [];
  for (const split of given) {
    if ('cutter' in split) {
      shares.push({ ...split, content: { ...split, path: await session.share(split.path) } });
    } else {
      const content =
        split.content instanceof Uint8Array ? split.content : await shared(session, split.content);
      // A split that fetches its own input may stand for any amount.
      const size = split.size ?? (lengthOf(content) || LARGEST_TASK_BYTES);
      shares.push({ content: { ...split, content }, size, pieces: 1 });
    }
  }
  return shares;
}

export async function planErrands(
  session: Session,
  sources: readonly MapSource<unknown>[],
  limits: Limits,
  temp: TempFolder,
): Promise<MapPlan> {
  const total = sum(sources.map(({ estimatedSize }) => estimatedSize));
  const [errands, scans, scanned] = [[] as Errand[], [] as string[], [] as Errand[][]];
  const sizes = new Map<Errand, number>();
  for (const [source, given] of sources.entries()) {
    const pieceBytes = pieceSize(total, limits, given.growth);
    const add = ({ content, pieces }: Omit<Share, 'size'>, isFirst: boolean, isLast: boolean): Errand =>
      errands[
        errands.push({ source, plan: given.plan, content, isFirst, isLast, firstPiece: 0, pieces }) - 1
      ];
    if ('splits' in given && given.scan) {
      const { name, stretches } = await given.scan(pieceBytes);
      const [start, first] = [scanned.length, [...stretches.values()].find(({ size }) => size > 0)];
      for (const [part, content] of stretches)
        scanned[start + part] = [add({ content, pieces: content.pieces }, content === first, true)];
      scans.push(name);
      continue;
    }
    const shares = await ('splits' in given
      ? splitShares(session, given, pieceBytes, temp)
      : textShares(session, given, pieceBytes, temp));
    shares.forEach((share, at) => sizes.set(add(share, at === 0, at === shares.length - 1), share.size));
  }

  const tasks: Errand[][] = [];
  const cores = await session.call<number>('cores');
  const taskBytes = clamp(sum(sizes.values()) / (4 * cores), LEAST_TASK_BYTES, LARGEST_TASK_BYTES);
  const lots = inLots(sizes.values(), taskBytes);
  [...sizes.keys()].forEach((errand, at) => (tasks[lots[at]] ??= []).push(errand));
  return { errands, tasks: [...tasks, ...scanned], fetching: tasks.length, scans };
}

/** Gives each errand its numbers, and returns the source of each. */
export function numberPieces(errands: readonly Errand[]): number[] {
  const sourceOfPiece: number[] = [];
  for (const errand of errands) {
    errand.firstPiece = sourceOfPiece.length;
    for (let piece = 0; piece < errand.pieces; piece++) sourceOfPiece.push(errand.source);
  }
  return sourceOfPiece;
}
