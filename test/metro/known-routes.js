// Riders on a network, whose routes are known. It shares no code and no model with `metro loads`: trains run to a
// timetable, and each rider takes what seems quickest to them, with each line and each transfer misjudged a little.

/**
 * `lines` has each line's stations in order, by its name. Gives the trips, in seconds, and by `line,from,to` the
 * passengers that each section truly has, and those that it would have if all took the quickest route.
 */
export function ridersOn(lines, count, random) {
  const pick = (items) => items[Math.floor(random.next() ** 1.5 * items.length)];
  const stops = Object.entries(lines).flatMap(([line, stations]) => {
    const [headway, pace] = [120 + random.below(240), 90 + random.below(90)];
    let offset = 0;
    return stations.map((station) => ({
      line,
      station,
      headway,
      offset: (offset += pace * (0.6 + 0.8 * random.next())),
      walk: 40 + random.below(100),
    }));
  });
  const moves = stops.map((stop, at) =>
    stops.flatMap((other, to) => {
      if (other.line === stop.line)
        return Math.abs(to - at) === 1
          ? [{ to, seconds: Math.abs(other.offset - stop.offset), line: stop.line }]
          : [];
      return other.station === stop.station ? [{ to, seconds: 40 + random.below(200) }] : [];
    }),
  );
  /** By stop, the move that reaches it soonest from a station. */
  function treeFrom(origin, felt) {
    const [costs, before, pending] = [stops.map(() => Infinity), [], new Set()];
    stops.forEach(
      ({ station, headway }, at) => station === origin && pending.add(at) && (costs[at] = headway / 2),
    );
    for (const at of pending) {
      pending.delete(at);
      for (const move of moves[at]) {
        const cost =
          costs[at] +
          (move.line
            ? move.seconds * felt(move.line)
            : (move.seconds + stops[move.to].headway / 2) * felt(`${at} ${move.to}`));
        if (cost < costs[move.to])
          [costs[move.to], before[move.to]] = [cost, { ...move, from: at }, pending.add(move.to)];
      }
    }
    return (destination) => {
      const path = [];
      const [end] = [...stops.keys()]
        .filter((at) => stops[at].station === destination)
        .sort((a, b) => costs[a] - costs[b]);
      for (let move = before[end]; move; move = before[move.from]) path.unshift(move);
      return path;
    };
  }
  const stations = [...new Set(stops.map(({ station }) => station))].sort(() => random.next() - 0.5);
  const [trips, truth, quickest] = [[], {}, {}];
  const tally = (loads, path) =>
    path
      .filter(({ line }) => line)
      .map(({ line, from, to }) => [line, stops[from].station, stops[to].station].join())
      .forEach((key) => (loads[key] = (loads[key] ?? 0) + 1));
  while (trips.length < count) {
    const [origin, feelings] = [pick(stations), {}];
    const felt = (what) =>
      (feelings[what] ??= Math.exp(what in lines ? random.around(0, 0.15) : random.around(0.4, 0.35)));
    const [chosen, best] = [treeFrom(origin, felt), treeFrom(origin, () => 1)];
    for (const destination of Array.from({ length: 10 }, () => pick(stations)).filter(
      (station) => station !== origin,
    )) {
      const [path, entered] = [chosen(destination), 6 * 3600 + random.below(14 * 3600)];
      let [time, isAboard] = [entered + stops[path[0].from].walk * Math.exp(random.around(0, 0.3)), false];
      for (const { line, from, seconds } of path) {
        const { headway, offset } = stops[from];
        if (line && !isAboard) time = offset + headway * Math.ceil((time - offset) / headway);
        [time, isAboard] = [time + seconds * (line ? 1 : Math.exp(random.around(0, 0.25))), Boolean(line)];
      }
      time +=
        stops[path.at(-1).to].walk * Math.exp(random.around(0, 0.3)) +
        (random.chance(0.03) ? random.below(900) : 0);
      trips.push({ card: `c${trips.length}`, origin, destination, entered, exited: Math.round(time) });
      tally(truth, path);
      tally(quickest, best(destination));
    }
  }
  return { trips, truth, quickest };
}

/** The passengers that are on a wrong section or missing from a right one, as a share of the true ones. */
export function errorOf(loads, truth) {
  const total = (of) =>
    Object.keys({ ...loads, ...truth }).reduce((sum, key) => sum + of(loads[key] ?? 0, truth[key] ?? 0), 0);
  return total((ours, right) => Math.abs(ours - right)) / total((_, right) => right);
}

export function bySection(rows) {
  const loads = {};
  for (const { line, from, to, passengers } of rows)
    loads[[line, from, to]] = (loads[[line, from, to]] ?? 0) + passengers;
  return loads;
}
