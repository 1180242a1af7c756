import { pack, unpackEach } from '../../../columns/block.js';
import { compareText } from '../../../columns/bytes.js';
import { Texts } from '../../../columns/texts.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { boxOf, type Path } from '../../../geo/geometry.js';
import { extendAlong } from '../../../geo/roads/network.js';
import { thinned } from '../../../report/marks.js';
import type { Route } from '../match/route.js';
import { roadsIn } from '../read/roads.js';
import type { Tracks } from '../tracks/tracks.js';

// What the report of `traces match` shows. Tasks count by link, and one more adds their counts up.

export const SURVEYED = 'surveyed';
const [MAPPED_LINKS, MAPPED_STRETCHES, VERTICES_A_MARK] = [20_000, 500, 30];

export interface Stretch {
  readonly vehicle: string;
  readonly start: number;
  readonly fixes: number;
  readonly path: Path;
}

interface SurveyBlock {
  links: Int32Array;
  passes: Int32Array;
  /** Each as JSON. */
  stretches: Texts;
}

const longestOf = (stretches: Stretch[]): Stretch[] =>
  stretches
    .sort((a, b) => b.fixes - a.fixes || a.start - b.start || compareText(a.vehicle, b.vehicle))
    .slice(0, MAPPED_STRETCHES);

export class RoadSurvey {
  private readonly passes = new Map<number, number>();
  private stretches: Stretch[] = [];

  addRoute({ arcs, froms, tos }: Route): void {
    for (let leg = 0; leg < arcs.length; leg++) {
      const link = arcs.values[leg] >> 1;
      if (tos.values[leg] > froms.values[leg]) this.passes.set(link, (this.passes.get(link) ?? 0) + 1);
    }
  }

  addUnmatched(
    { order, groups, fixes: { times, xs, ys } }: Tracks,
    vehicle: number,
    start: number,
    end: number,
  ): void {
    const path = thinned(
      [...order.subarray(start, end)].flatMap((fix) => [xs[fix], ys[fix]]),
      VERTICES_A_MARK,
    );
    const stretch = {
      vehicle: groups.keys.string(vehicle),
      start: times[order[start]],
      fixes: end - start,
      path,
    };
    if (this.stretches.push(stretch) > 2 * MAPPED_STRETCHES) this.stretches = longestOf(this.stretches);
  }

  emit(task: Task): void {
    const [links, passes] = [this.passes.keys(), this.passes.values()].map((numbers) =>
      Int32Array.from(numbers),
    );
    const stretches = Texts.from(longestOf(this.stretches).map((stretch) => JSON.stringify(stretch)));
    task.emit(SURVEYED, 0, pack<SurveyBlock>({ links, passes, stretches }));
  }
}

export interface SurveyedRoads {
  /** The busiest links, and how many were driven at all. */
  readonly links: { road: string; passes: number; metres: number; path: Path }[];
  readonly linkCount: number;
  /** The longest of the other links around them. */
  readonly others: Path[];
  /** Those with the most fixes. */
  readonly stretches: Stretch[];
}

export const addSurveys = kernel<undefined, SurveyedRoads>(
  import.meta.url,
  'addSurveys',
  (_, broadcast) => (task) => {
    const roads = roadsIn(broadcast);
    const totals = new Float64Array(roads.lengths.length);
    let stretches: Stretch[] = [];
    for (const block of unpackEach<SurveyBlock>(task.blocks(SURVEYED))) {
      block.links.forEach((link, at) => (totals[link] += block.passes[at]));
      stretches = longestOf([
        ...stretches,
        ...block.stretches.strings().map((text) => JSON.parse(text) as Stretch),
      ]);
    }
    const driven = [...totals.keys()]
      .filter((link) => totals[link] > 0)
      .sort((a, b) => totals[b] - totals[a]);
    function pathOf(link: number): Path {
      const path: Path = [];
      extendAlong(path, roads, 2 * link, 0, roads.lengths[link]);
      return thinned(path, VERTICES_A_MARK);
    }
    const links = driven.slice(0, MAPPED_LINKS).map((link) => {
      const road = roads.names.string(roads.roadOf[roads.lineOf[link]]);
      return { road, passes: totals[link], metres: roads.lengths[link], path: pathOf(link) };
    });
    const [minX, minY, maxX, maxY] = boxOf([[...links, ...stretches].map(({ path }) => path)]);
    const margin = Math.max(maxX - minX, maxY - minY) / 4;
    const isAround = (x: number, y: number): boolean =>
      x > minX - margin && x < maxX + margin && y > minY - margin && y < maxY + margin;
    const others = [...totals.keys()]
      .filter(
        (link) =>
          totals[link] === 0 &&
          isAround(roads.xy[2 * roads.tails[2 * link]], roads.xy[2 * roads.tails[2 * link] + 1]),
      )
      .sort((a, b) => roads.lengths[b] - roads.lengths[a])
      .slice(0, MAPPED_LINKS);
    return { links, linkCount: driven.length, others: others.map(pathOf), stretches };
  },
);
