import { IntList } from '../../columns/lists.js';
import { firstWhere, groupByKey } from '../../columns/sort.js';
import { inputError } from '../../errors.js';
import type { Path } from '../geometry.js';
import { BACKWARD, firstAtPlace, FORWARD, type Lines, metresEast, metresNorth } from './lines.js';
import { withEndsJoined } from './loose-ends.js';
import { gridOf, type SegmentGrid } from './segment-grid.js';

// Lines meet where they share a vertex. A link is a line from one junction to the next, and an arc is a link in
// one direction: arc `2 * link` runs as the line is drawn, and the next one against that.

/** Flat arrays, which pack into one block. */
export interface RoadNetwork extends SegmentGrid {
  /** 1 for metres on a plane, and 0 for degrees. */
  readonly planar: number;
  /** In metres: how far from a position its roads can be found. */
  readonly radius: number;
  readonly xy: Float64Array;
  /** By vertex: the metres from the start of its line, and the link of the segment that begins there. */
  readonly along: Float64Array;
  readonly linkOf: Int32Array;
  /** By link. */
  readonly lineOf: Int32Array;
  readonly lengths: Float64Array;
  /** By arc: the vertex where it begins, and 1 if it may be driven. */
  readonly tails: Int32Array;
  readonly isOpen: Uint8Array;
  /** Arc `a` leads on to `turnArcs[turnStarts[a] .. turnStarts[a + 1]]`, each at an angle with this cosine. */
  readonly turnStarts: Int32Array;
  readonly turnArcs: Int32Array;
  readonly turnCosines: Float64Array;
}

/** The turns of a junction are the square of its roads. */
const MOST_ROADS_A_JUNCTION = 500;

/** By place. Two lines that run together, as the two directions of a street may, do not meet at every bend. */
function findJunctions({ starts }: Lines, places: Int32Array): Uint8Array {
  const isJunction = new Uint8Array(places.length);
  for (let line = 0; line + 1 < starts.length; line++)
    isJunction[places[starts[line]]] = isJunction[places[starts[line + 1] - 1]] = 1;
  for (let vertex = 0; vertex < places.length; vertex++) {
    const first = places[vertex];
    if (first === vertex || isJunction[first]) continue;
    const [before, after] = [places[vertex - 1], places[vertex + 1]];
    const isAlike =
      (before === places[first - 1] && after === places[first + 1]) ||
      (before === places[first + 1] && after === places[first - 1]);
    if (!isAlike) isJunction[first] = 1;
  }
  return isJunction;
}

function cutIntoLinks(
  lines: Lines,
  places: Int32Array,
  planar: boolean,
): Pick<RoadNetwork, 'along' | 'linkOf' | 'lineOf' | 'lengths' | 'tails'> {
  const [{ xy, starts }, isJunction, north] = [lines, findJunctions(lines, places), metresNorth(planar)];
  const [along, linkOf] = [new Float64Array(places.length), new Int32Array(places.length).fill(-1)];
  const [lineOf, ends] = [new IntList(), new IntList()];
  for (let line = 0; line + 1 < starts.length; line++) {
    for (let vertex = starts[line] + 1, from = starts[line]; vertex < starts[line + 1]; vertex++) {
      const at = 2 * vertex;
      const dx = (xy[at] - xy[at - 2]) * metresEast(planar, (xy[at + 1] + xy[at - 1]) / 2);
      const dy = (xy[at + 1] - xy[at - 1]) * north;
      along[vertex] = along[vertex - 1] + Math.sqrt(dx * dx + dy * dy);
      linkOf[vertex - 1] = lineOf.length;
      if (!isJunction[places[vertex]]) continue;
      lineOf.push(line);
      ends.push(from);
      ends.push((from = vertex));
    }
  }
  const [tails, lengths] = [ends.contents(), new Float64Array(lineOf.length)];
  for (let link = 0; link < lengths.length; link++)
    lengths[link] = along[tails[2 * link + 1]] - along[tails[2 * link]];
  return { along, linkOf, lineOf: lineOf.contents(), lengths, tails };
}

/** By arc, the unit vector along which it leaves its junction. */
function headingsOf(xy: Float64Array, tails: Int32Array, planar: boolean): Float64Array {
  const [headings, north] = [new Float64Array(2 * tails.length), metresNorth(planar)];
  for (let arc = 0; arc < tails.length; arc++) {
    const at = 2 * tails[arc];
    const next = arc & 1 ? at - 2 : at + 2;
    const dx = (xy[next] - xy[at]) * metresEast(planar, xy[at + 1]);
    const dy = (xy[next + 1] - xy[at + 1]) * north;
    const length = Math.sqrt(dx * dx + dy * dy) || 1;
    headings[2 * arc] = dx / length;
    headings[2 * arc + 1] = dy / length;
  }
  return headings;
}

function turnsOf(
  { xy, tails, isOpen }: Pick<RoadNetwork, 'xy' | 'tails' | 'isOpen'>,
  places: Int32Array,
  planar: boolean,
): Pick<RoadNetwork, 'turnStarts' | 'turnArcs' | 'turnCosines'> {
  const nowhere = places.length;
  const leaving = groupByKey(
    tails.map((tail, arc) => (isOpen[arc] ? places[tail] : nowhere)),
    nowhere + 1,
  );
  const turnStarts = new Int32Array(tails.length + 1);
  for (let arc = 0; arc < tails.length; arc++) {
    const place = places[tails[arc ^ 1]];
    const count = leaving.starts[place + 1] - leaving.starts[place];
    if (count > MOST_ROADS_A_JUNCTION)
      throw inputError(
        `--roads: over ${MOST_ROADS_A_JUNCTION} lines meet at ${xy[2 * place]}, ${xy[2 * place + 1]}. Give a layer of roads.`,
      );
    turnStarts[arc + 1] = turnStarts[arc] + isOpen[arc] * count;
  }
  const [total, headings] = [turnStarts[tails.length], headingsOf(xy, tails, planar)];
  const [turnArcs, turnCosines] = [new Int32Array(total), new Float64Array(total)];
  for (let arc = 0; arc < tails.length; arc++) {
    const back = arc ^ 1;
    for (
      let turn = turnStarts[arc], at = leaving.starts[places[tails[back]]];
      turn < turnStarts[arc + 1];
      turn++
    ) {
      const next = (turnArcs[turn] = leaving.order[at++]);
      turnCosines[turn] =
        -headings[2 * back] * headings[2 * next] - headings[2 * back + 1] * headings[2 * next + 1];
    }
  }
  return { turnStarts, turnArcs, turnCosines };
}

export interface NetworkRules {
  readonly planar: boolean;
  readonly radius: number;
  /** The lines were drawn, and may only touch where they are meant to meet. */
  readonly joinsEnds: boolean;
}

/** `ways` has each line's `FORWARD` and `BACKWARD`. */
export function networkOf(lines: Lines, ways: Uint8Array, rules: NetworkRules): RoadNetwork {
  const [{ planar, radius }, { xy }] = [rules, lines];
  const [places, grid] = [firstAtPlace(xy, planar), gridOf(lines, planar, radius)];
  const joined = rules.joinsEnds && withEndsJoined(lines, grid, places, planar);
  if (joined) return networkOf(joined, ways, { ...rules, joinsEnds: false });
  const links = cutIntoLinks(lines, places, planar);
  const isOpen = new Uint8Array(links.tails.length);
  for (let arc = 0; arc < isOpen.length; arc++)
    if (ways[links.lineOf[arc >> 1]] & (arc & 1 ? BACKWARD : FORWARD)) isOpen[arc] = 1;
  const turns = turnsOf({ xy, tails: links.tails, isOpen }, places, planar);
  return { planar: Number(planar), radius, xy, isOpen, ...grid, ...links, ...turns };
}

/** Adds the positions of an arc, between two distances from its start. The first is left out if the path has begun. */
export function extendAlong(path: Path, network: RoadNetwork, arc: number, from: number, to: number): void {
  const { xy, along, tails } = network;
  const [first, last, sign] = [tails[arc & ~1], tails[arc | 1], arc & 1 ? -1 : 1];
  const [start, end] = [from, to].map((offset) => along[tails[arc]] + sign * offset);
  const addAt = (metres: number): number => {
    const vertex = firstWhere(first, last - 1, (one) => along[one + 1] > metres);
    const share = Math.min(1, (metres - along[vertex]) / (along[vertex + 1] - along[vertex]) || 0);
    for (let at = 2 * vertex; at < 2 * vertex + 2; at++) path.push(xy[at] + share * (xy[at + 2] - xy[at]));
    return vertex;
  };
  const isBegun = path.length > 0;
  let vertex = addAt(start) + (sign > 0 ? 1 : 0);
  if (isBegun) path.length -= 2;
  for (; vertex > first && vertex < last && sign * (end - along[vertex]) > 0; vertex += sign)
    if (along[vertex] !== start) path.push(xy[2 * vertex], xy[2 * vertex + 1]);
  addAt(end);
}
