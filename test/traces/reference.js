import { byBytes } from '../support/jobs.js';

// The rules, written as plainly as possible. A fix is { vehicle, time, x, y, speed, state }.

export const flat = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export function tracksOf(fixes) {
  const vehicles = [...new Set(fixes.map((fix) => fix.vehicle))].sort(byBytes);
  return vehicles.map((vehicle) =>
    fixes
      .filter((fix) => fix.vehicle === vehicle)
      .sort(
        (a, b) => a.time - b.time || a.x - b.x || a.y - b.y || a.speed - b.speed || byBytes(a.state, b.state),
      )
      .filter((fix, at, all) => fix.time !== all[at - 1]?.time),
  );
}

export function tripsOf(track, { gap, minPoints, splits, flicker }) {
  const runs = [];
  /** Whether the fix has the state, or lies in a flicker away from it. No test's flicker lasts minutes. */
  const keeps = (state, at) => {
    const from = track.findLastIndex((fix, other) => other < at && fix.state === state);
    const back = track.findIndex((fix, other) => other >= at && fix.state === state);
    const steps = track.slice(from + 1, back + 1).map((fix, step) => fix.time - track[from + step].time);
    return back >= 0 && back - from - 1 <= flicker && steps.every((step) => step < gap);
  };
  track.forEach((fix, at) => {
    const before = track[at - 1];
    if (!before || fix.time - before.time >= gap || (splits && !keeps(runs.at(-1)[0].state, at)))
      runs.push([]);
    runs.at(-1).push(fix);
  });
  const lineOf = (run, next) => (next && next.time - run.at(-1).time < gap ? [...run, next] : run);
  return runs
    .map((run, at) => ({ run, line: lineOf(run, runs[at + 1]?.[0]) }))
    .filter(({ line }) => line.length >= minPoints);
}

export const lengthOf = (fixes) => fixes.slice(1).reduce((total, fix, at) => total + flat(fixes[at], fix), 0);

export function stopsOf(track, { gap, radius, minDuration }) {
  const stops = [];
  for (let first = 0; first < track.length;) {
    let end = first + 1;
    while (
      track[end] &&
      track[end].time - track[end - 1].time < gap &&
      flat(track[first], track[end]) <= radius
    )
      end++;
    if (track[end - 1].time - track[first].time < minDuration) first++;
    else stops.push(track.slice(first, (first = end)));
  }
  return stops;
}

export const isDrivable = (fixes, speed) =>
  fixes.slice(1).every((fix, at) => flat(fixes[at], fix) <= speed * (fix.time - fixes[at].time));

/** Tries every subset. */
export function bestDrivable(track, speed) {
  const subsets = Array.from({ length: 2 ** track.length }, (_, bits) =>
    track.filter((_, at) => bits & (1 << at)),
  );
  return subsets
    .filter((fixes) => isDrivable(fixes, speed))
    .sort((a, b) => b.length - a.length || lengthOf(a) - lengthOf(b))[0];
}

const KM_H = 1 / 3.6;

/** Twice the best speed that three legs in a row keep up, or that many legs have. */
function limitOf(stretch) {
  const leg = Math.min(20, (stretch.at(-1).time - stretch[0].time) / 6);
  const marks = [stretch[0]];
  for (const fix of stretch.slice(1)) if (fix.time - marks.at(-1).time >= leg) marks.push(fix);
  const legs = Math.min(3, marks.length - 1);
  const vouched = marks.slice(legs).map((_, first) => {
    const some = marks.slice(first, first + legs + 1);
    const speeds = some.slice(1).map((fix, at) => flat(some[at], fix) / (fix.time - some[at].time));
    const [slowest, fastest] = [Math.min(...speeds), Math.max(...speeds)];
    const isSteady = fastest <= 1500 * KM_H ? fastest <= 2 * slowest : legs > 1 && fastest <= 1.1 * slowest;
    return legs > 0 && isSteady && flat(some[0], some.at(-1)) >= 0.7 * lengthOf(some) ? 2 * slowest : 0;
  });
  const turnsBack = (three) => three.length === 3 && flat(three[0], three[2]) < lengthOf(three) / 2;
  const fast = marks.slice(1).flatMap((fix, at) => {
    const speed = flat(marks[at], fix) / (fix.time - marks[at].time);
    const isUndone = turnsBack(marks.slice(at, at + 3)) || (at > 0 && turnsBack(marks.slice(at - 1, at + 2)));
    return speed > 200 * KM_H && speed <= 1500 * KM_H && !isUndone ? [speed] : [];
  });
  const isHabit = fast.length >= 3 && 8 * fast.length >= marks.length - 1;
  const median = fast.sort((a, b) => a - b)[Math.floor(fast.length / 2)];
  return Math.max(200 * KM_H, ...vouched, isHabit ? 2 * median : 0);
}

/** The default rule on a stretch with no silence: the best score, and the shortest path that has it. */
export function withoutJumps(stretch) {
  const limit = limitOf(stretch);
  const best = (chains) => chains.sort((a, b) => b.score - a.score || a.metres - b.metres)[0];
  const chains = [];
  for (const [at, fix] of stretch.entries()) {
    const ways = chains.flatMap(({ score, metres }, from) => {
      const step = flat(stretch[from], fix);
      const reaches = at - from <= 64 && step <= limit * (fix.time - stretch[from].time + 1);
      return [
        { score: score - 9, metres },
        ...(reaches ? [{ score: score + 1, metres: metres + step }] : []),
      ];
    });
    chains.push(best([{ score: 1, metres: 0 }, ...ways]));
  }
  return best(chains);
}
