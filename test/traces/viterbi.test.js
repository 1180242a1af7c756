import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Random } from '../../dist/columns/random.js';
import { networkOf } from '../../dist/geo/roads/network.js';
import { strayCost } from '../../dist/jobs/traces/match/model.js';
import { Viterbi } from '../../dist/jobs/traces/match/viterbi.js';
import { arcsOf, plainStretch, turnBetween, withinRoad } from './plain-viterbi.js';

/** A lattice with gaps, bends, loops and one-way roads. */
function townOf(random, block) {
  const near = (value, spread) => value + spread * (random.next() - 0.5);
  const corners = Array.from({ length: 16 }, (_, at) =>
    [at % 4, at >> 2].map((step) => near(step * block, block / 2)),
  );
  return corners.flatMap((from, at) =>
    [at % 4 < 3 && corners[at + 1], corners[at + 4], random.chance(0.1) && from]
      .filter((to) => to && random.chance(0.8))
      .map((to) => {
        const bends = Array.from({ length: to === from ? 2 : random.below(3) }, () =>
          from.map((value, axis) => near((value + to[axis]) / 2, block)),
        );
        const way = random.below(5);
        return { points: [from, ...bends, to], forward: way !== 0, backward: way !== 1 };
      }),
  );
}

/** Mostly along the roads, with noise and some strays. */
function fixesIn(random, arcs, seconds) {
  const fixes = [];
  for (let arc = arcs[random.below(arcs.length)]; fixes.length < 14;) {
    for (const point of arc.points.slice(1).filter(() => random.chance(seconds < 10 ? 0.9 : 0.4))) {
      const [x, y] = point.map((value) => random.around(value, random.chance(0.15) ? 120 : 12));
      fixes.push({ time: 1e6 * seconds * fixes.length, x, y });
    }
    const onward = arcs.filter((next) => turnBetween(arc, next) < Infinity);
    const choices = onward.length > 0 && random.chance(0.95) ? onward : arcs;
    arc = choices[random.below(choices.length)];
  }
  return fixes;
}

function viterbiOn(roads, radius) {
  const starts = roads.reduce((all, { points }) => [...all, all.at(-1) + points.length], [0]);
  const lines = {
    xy: Float64Array.from(roads.flatMap(({ points }) => points.flat())),
    starts: Int32Array.from(starts),
  };
  const ways = Uint8Array.from(roads, ({ forward, backward }) => forward + 2 * backward);
  return new Viterbi(networkOf(lines, ways, { planar: true, radius, joinsEnds: false }));
}

it('gives the states, costs and routes of a plain Viterbi over plain Dijkstra', () => {
  const seen = { breaks: 0, strays: 0, junctions: 0 };
  const settings = [
    fc.nat(),
    fc.constantFrom(60, 150, 400),
    fc.constantFrom(2, 25, 90),
    fc.constantFrom(25, 50, 120),
  ];
  fc.assert(
    fc.property(...settings, (seed, block, seconds, radius) => {
      const random = new Random(seed);
      const roads = townOf(random, block);
      const [arcs, viterbi] = [arcsOf(roads), viterbiOn(roads, radius)];
      const fixes = fixesIn(random, arcs, seconds);
      const [times, xs, ys] = ['time', 'x', 'y'].map((name) => Float64Array.from(fixes, (fix) => fix[name]));
      for (let first = 0, last, next; first < fixes.length; first = next) {
        [last, next] = viterbi.matchStretch({ count: fixes.length, times, xs, ys }, first);
        const [{ states }, plain] = [viterbi, plainStretch(arcs, radius, fixes, first)];
        const found = Array.from(states.fixes.contents(), (fix, state) => ({
          fix,
          arc: arcs[states.arcs.values[state]],
          offset: states.offsets.values[state],
          cost: states.costs.values[state],
        }));
        const twinOf = ({ fix, arc, offset }) =>
          plain.states.find(
            (one) => one.fix === fix && one.arc === arc && Math.abs(one.offset - offset) < 1e-6,
          );
        expect(found).toHaveLength(plain.states.length);
        expect(found.filter((state) => !(Math.abs(twinOf(state)?.cost - state.cost) < 1e-6))).toEqual([]);
        expect(next).toBe((plain.last?.fix ?? first) + 1);
        if (last >= 0) expect(found[last].cost).toBeCloseTo(plain.last.cost, 6);
        seen.breaks += last >= 0 && next < fixes.length;

        // Routes may tie, so the one that was kept must be open and cost what the best does.
        for (
          let state = last, before;
          state >= 0 && (before = states.before.values[state]) >= 0;
          state = before
        ) {
          const [from, to] = [found[before], found[state]];
          const numbers = states.ways.values.slice(
            states.wayStarts.values[state],
            states.wayStarts.values[state + 1],
          );
          const way = [from.arc, ...Array.from(numbers.reverse(), (number) => arcs[number])];
          const driven = way
            .slice(1)
            .reduce((cost, arc, at) => cost + way[at].length + turnBetween(way[at], arc), 0);
          const route = way.length === 1 ? withinRoad(from, to) : driven - from.offset + to.offset;
          const straight = Math.hypot(xs[to.fix] - xs[from.fix], ys[to.fix] - ys[from.fix]);
          const strays = to.fix - from.fix - 1;
          expect(
            from.cost + route - straight + strayCost(strays, 1e6 * seconds) + twinOf(to).emission,
          ).toBeCloseTo(to.cost, 6);
          [seen.strays, seen.junctions] = [seen.strays + strays, seen.junctions + way.length - 1];
        }
      }
    }),
    { numRuns: 150 * Number(process.env.CITYTRACE_FUZZ ?? 1) },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
});
