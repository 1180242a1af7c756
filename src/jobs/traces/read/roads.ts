import { pack, unpack, unpackEach } from '../../../columns/block.js';
import { DoubleList, IntList } from '../../../columns/lists.js';
import { sum } from '../../../columns/sort.js';
import { Dictionary, TextList, type Texts } from '../../../columns/texts.js';
import { type Broadcast, type Dataset, kernel } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import type { OffsetName } from '../../../geo/china.js';
import { offsetNamed, ownName } from '../../../geo/crs-plain.js';
import { BadGeometry, type Box, boxOf, joinBoxes, type Path } from '../../../geo/geometry.js';
import { placeStep } from '../../../geo/roads/lines.js';
import { networkOf, type NetworkRules, type RoadNetwork } from '../../../geo/roads/network.js';
import type { Run } from '../../../run/run.js';
import type { FeatureInput, FeaturePiece } from '../../../table/features/plan.js';
import { featureTask, type FeaturesRead } from '../../../table/features/reader.js';
import { openSideLayer, type SideLayerOptions } from '../../../table/features/side-layer.js';
import type { Input } from '../../../table/spec.js';
import { withoutZeroFraction } from '../../../table/values/ids.js';
import { plural } from '../../../wording.js';
import { onewayOf, type RoadFields, roadFieldsOf, waysOfWords } from './road-roles.js';

// Tasks read a layer of roads, and one of them makes the network that all the others are sent.

export const ROADS = 'roads';

export interface Roads extends RoadNetwork {
  /** By line, its number among the names. */
  readonly roadOf: Int32Array;
  readonly names: Texts;
}

export const roadsIn = (broadcast: Broadcast): Roads => unpack<Roads>(broadcast(ROADS)[0]);

interface LineBlock {
  xy: Float64Array;
  /** By line: its vertices, its road's name, and its number among the piece's words for `oneway`. */
  sizes: Int32Array;
  names: Texts;
  words: Int32Array;
  piece: number;
}

interface LinesRead extends FeaturesRead {
  readonly words: string[];
  readonly lines: number;
  readonly box?: Box;
}

/** The index grows with a segment's length. No road runs straight for so long. */
const LONGEST_SEGMENT = { degrees: 5, metres: 500_000 };
/** With more, the column cannot be the right one. */
const MOST_WORDS = 50;

/** Returns how many vertices it has added: none for a line of no length. */
function addPath(xy: DoubleList, path: Path, planar: boolean): number {
  const [start, step] = [xy.length, placeStep(planar)];
  const longest = planar ? LONGEST_SEGMENT.metres : LONGEST_SEGMENT.degrees;
  for (let at = 0; at < path.length; at += 2) {
    const moved =
      at && Math.abs(path[at] - xy.values[xy.length - 2]) + Math.abs(path[at + 1] - xy.values[xy.length - 1]);
    if (moved > longest) {
      xy.length = start;
      throw new BadGeometry('long_segment');
    }
    if (at > 0 && moved < step / 2) continue;
    xy.push(path[at]);
    xy.push(path[at + 1]);
  }
  if (xy.length - start < 4) xy.length = start;
  return (xy.length - start) / 2;
}

export const readLines = kernel<RoadFields & { planar: boolean }, LinesRead, FeaturePiece>(
  import.meta.url,
  'readLines',
  ({ planar, ...fields }) =>
    featureTask(false, (reader, task) => {
      const [xy, sizes, names, codes] = [new DoubleList(), new IntList(), new TextList(), new IntList()];
      const words = new Map<string, number>();
      reader.forEach((geometry, record) => {
        if (geometry?.dimension !== 1) throw new BadGeometry(geometry ? 'not_line' : 'no_geometry');
        const values = reader.values(record);
        const [{ road }, word] = [fields, onewayOf(values, fields)];
        if (word === undefined) return reader.count('closed');
        const name = road < 0 ? String(record.row) : withoutZeroFraction(String(values[road] ?? '').trim());
        if (!words.has(word) && words.size <= MOST_WORDS) words.set(word, words.size);
        for (const [path] of geometry.parts) {
          const size = addPath(xy, path, planar);
          if (size === 0) continue;
          sizes.push(size);
          names.addString(name || `row ${record.row}`);
          codes.push(words.get(word) ?? 0);
        }
      });
      const block = {
        xy: xy.contents(),
        sizes: sizes.contents(),
        names: names.texts(),
        words: codes.contents(),
      };
      if (sizes.length > 0) task.emit(ROADS, 0, pack<LineBlock>({ ...block, piece: task.partition }));
      const box = sizes.length > 0 ? boxOf([[block.xy as unknown as Path]]) : undefined;
      return { ...reader.finish(), words: [...words.keys()], lines: sizes.length, box };
    }),
);

/** `ways` has, for each piece, what each of its words means. */
export const buildRoads = kernel<NetworkRules & { ways: number[][]; lines: number }>(
  import.meta.url,
  'buildRoads',
  (params) => (task) => {
    const [xy, starts, names] = [new DoubleList(), IntList.of(0), new Dictionary()];
    const [roadOf, ways] = [new Int32Array(params.lines), new Uint8Array(params.lines)];
    for (const block of unpackEach<LineBlock>(task.blocks(ROADS))) {
      xy.reserve(block.xy.length);
      xy.values.set(block.xy, xy.length);
      xy.length += block.xy.length;
      block.sizes.forEach((size, own) => {
        const line = starts.length - 1;
        roadOf[line] = names.intern(block.names.view, block.names.starts[own], block.names.starts[own + 1]);
        ways[line] = params.ways[block.piece][block.words[own]];
        starts.push(starts.values[line] + size);
      });
    }
    const network = networkOf({ xy: xy.contents(), starts: starts.contents() }, ways, params);
    task.emit(ROADS, 0, pack<Roads>({ ...network, roadOf, names: names.texts() }));
  },
);

export interface RoadOptions extends SideLayerOptions {
  readonly roadsLayer?: string;
  readonly roadsEncoding?: string;
  readonly roadsCrs?: string | number;
}

/** Stops if most features are no roads. A few are only noted, since the trips on them show as unmatched. */
function checkLines(run: Run, { sources }: FeatureInput, results: readonly LinesRead[]): void {
  const lost = sum(results.flatMap(({ rejected }) => Object.values(rejected)));
  const [closed, rows] = [
    sum(results.map(({ counts }) => counts.closed ?? 0)),
    sum(results.map((one) => one.rows)),
  ];
  const faulty = results.find(({ firstRejected }) => firstRejected);
  const first =
    faulty &&
    `${sources[faulty.source].name}, row ${faulty.firstRejected!.row}: ${faulty.firstRejected!.reason}`;
  if (2 * lost > rows) {
    const remedy = first!.endsWith('bad_position')
      ? 'Name their system with --roads-crs.'
      : 'Give a layer of lines.';
    throw inputError(`Most features of --roads cannot be used (${first}). ${remedy}`);
  }
  if (!results.some(({ lines }) => lines > 0))
    throw inputError(
      `${sources[0].name}: it has no road that is open to cars. Check the export that made it.`,
    );
  if (lost > 0)
    run.notes.push(`Left out ${plural(lost, 'feature')} of --roads that cannot be used, such as ${first}.`);
  if (closed > 0)
    run.notes.push(
      `Left out ${plural(closed, 'line')} of --roads of a kind that is not for cars, such as footway.`,
    );
}

/** The network as one block, in the system that the fixes are moved to, and the offset that the file had. */
export async function readRoads(
  run: Run,
  input: Input,
  options: RoadOptions,
  { planar, radius }: Omit<NetworkRules, 'joinsEnds'>,
): Promise<{ network: Dataset; box: Box; offset?: OffsetName }> {
  const own = { layer: options.roadsLayer, encoding: options.roadsEncoding, crs: options.roadsCrs };
  const layer = await openSideLayer(run, ROADS, input, own, options, planar);
  const fields = roadFieldsOf(layer, options.map);
  const read = await run.engine.map(ROADS, readLines, { ...fields, planar }, layer.sources);
  const { results } = read;
  checkLines(run, layer, results);
  if (fields.oneway < 0 && fields.tags < 0)
    run.notes.push(
      '--roads has no attribute oneway, so all roads were taken for two-way. --map roads.oneway=COLUMN names one.',
    );
  const meanings = waysOfWords(layer, fields, new Set(results.flatMap(({ words }) => words)));
  const params = {
    ...{ planar, radius, joinsEnds: !layer.isNetwork },
    ways: results.map(({ words }) => words.map((word) => meanings.get(word)!)),
    lines: sum(results.map(({ lines }) => lines)),
  };
  const built = await run.engine.group('network', buildRoads, params, {
    inputs: { [ROADS]: read.output(ROADS) },
  });
  read.release();
  const box = results.flatMap(({ box }) => (box ? [box] : [])).reduce(joinBoxes);
  const offset = offsetNamed(ownName(layer.sources[0].plan.crs?.definition ?? ''));
  return { network: built.output(ROADS), box, offset };
}
