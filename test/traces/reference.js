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

export function tripsOf(track, { gap, minPoints, splits }) {
  const runs = [];
  track.forEach((fix, at) => {
    const before = track[at - 1];
    if (!before || fix.time - before.time >= gap || (splits && fix.state !== before.state)) runs.push([]);
    runs.at(-1).push(fix);
  });
  return runs.filter((run) => run.length >= minPoints);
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
