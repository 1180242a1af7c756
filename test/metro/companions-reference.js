// `metro companions`, written as plainly as it can be: every pair, and every trip against every trip.
// Only the tables of gaps and the cut are the product's own, and each has tests of its own.
import { cutAt, gradeOf, GRADES } from '../../src/jobs/metro/companions/chance.js';
import { drawOf, Gaps, lotOf } from '../../src/jobs/metro/companions/gaps.js';
import { byBytes } from '../support/jobs.js';
import { groupBy } from './reference.js';

const FIRST_SECOND = Date.UTC(2018, 8, 1) / 1000 - 4 * 3600;
const total = (items, of) => items.reduce((sum, item) => sum + of(item), 0);
const steps = (ratio) => Math.round(8 * Math.log(ratio));

function tapAt(place, second) {
  const time = FIRST_SECOND + second;
  const day = Math.floor(time / 86400);
  const weekend = [0, 6].includes(new Date(day * 86400e3).getUTCDay());
  return { place, time, day, weekend, second: time % 86400, period: Math.floor((time % 86400) / 300) };
}

function journeyOf({ card, origin, destination, entered, exited, gate }) {
  const entry = entered === null ? undefined : tapAt(`in ${origin}`, entered);
  const exit = exited === null ? undefined : tapAt(`out ${destination}`, exited);
  const [from, to] = [entry && origin, exit && destination];
  const first = entry ?? exit;
  const when = first.weekend ? 2 : Number(first.second >= 8 * 3600);
  return {
    card,
    entry,
    exit,
    first,
    from,
    to,
    route: `${from} ${to}`,
    isWhole: Boolean(entry && exit),
    when,
    gate,
  };
}

function factsOf(journeys, tick) {
  const byDay = groupBy(journeys, ({ first }) => first.day);
  const most = Math.max(...[...byDay.values()].map(({ length }) => length));
  const facts = {
    tick,
    days: [...byDay.keys()].filter((day) => 50 * byDay.get(day).length >= most),
    exitGaps: new Array(300 / tick + 1).fill(0),
    gatePairs: [0, 0],
  };
  const whole = journeys.filter(({ isWhole }) => isWhole);
  whole.forEach((a, at) => {
    for (const b of whole.slice(0, at)) {
      const apart = Math.abs(a.entry.time - b.entry.time);
      if (a.route !== b.route || !(tick === 60 ? apart === 0 : apart >= 20 && apart <= 60)) continue;
      facts.exitGaps[Math.min(300, Math.abs(a.exit.time - b.exit.time)) / tick]++;
      if (a.gate && b.gate) facts.gatePairs[Number(Math.abs(a.gate - b.gate) <= 1)]++;
    }
  });
  return facts;
}

/** The chance in a second that a card with the journeys `own` begins `one`, and that it also takes its route. */
function habitsOf(journeys, { days }) {
  const tapsAt = groupBy(
    journeys.flatMap(({ entry, exit }) => [entry, exit].filter(Boolean)),
    ({ place }) => place,
  );
  const onRoute = groupBy(journeys, ({ route }) => route);
  const nearness = (apart) =>
    total(
      [
        [0.7, 240],
        [0.2, 1800],
      ],
      ([weight, width]) => weight / (2 * width * (1 + ((apart - (apart % 16) + 8) / width) ** 2) ** 1.5),
    );
  return (own, one, before) => {
    const { place, day, weekend, second, period } = one.first;
    const taps = tapsAt.get(place);
    const now = taps.filter((tap) => tap.day === day && tap.period === period).length;
    const alike = days.filter((other) => tapAt('', other * 86400 - FIRST_SECOND).weekend === weekend).length;
    const usual =
      taps.filter((tap) => tap.weekend === weekend && tap.period === period).length / Math.max(1, alike);
    const daily = (now + 5) / (usual + 5) / Math.max(1, alike - 1);
    const shareOfDay = now / 300 / Math.max(now, taps.length / days.length);
    const routeShare = onRoute.get(one.route).length / taps.length;

    const end = one.entry ? 'entry' : 'exit';
    const visits = own.filter((other) => other[end]?.place === place && other.first.day !== day);
    const sameWay = visits.filter(({ route }) => route === one.route);
    const [near, nearSameWay] = [visits, sameWay].map((some) =>
      total(some, (other) =>
        other.first.weekend === weekend ? nearness(Math.abs(other[end].second - second)) : 0,
      ),
    );
    const anyTime = ((0.3 * visits.length + 0.5) * shareOfDay) / days.length;
    const returns = one.entry && before?.first.day === day && before.to === one.from ? shareOfDay : 0;
    const tap = near * daily + anyTime + returns;
    const route =
      (nearSameWay + 0.2 * (near - nearSameWay) * routeShare) * daily +
      (anyTime * (sameWay.length + 3 * routeShare)) / (visits.length + 3) +
      returns * (before?.from === one.to ? 0.9 : 0.1 * routeShare);
    return { tap, route: one.isWhole ? route : tap };
  };
}

const gapOf = (a, b, shift, end) => Math.abs(a[end].time + shift - b[end].time);
const isOneTrip = (a, b) => a.isWhole && a.route === b.route;
const exitTicks = (gaps, a, b, shift) =>
  shift
    ? gaps.strangers[drawOf(lotOf(a.entry.time), lotOf(b.entry.time))]
    : gaps.exitTicks(gapOf(a, b, 0, 'exit'));

function meetingsOf(gaps, ofA, ofB, shift) {
  const meetings = [];
  for (const a of ofA) {
    const endWith = (b) => (a.entry && b.entry ? 'entry' : 'exit');
    const b = ofB.find(
      (b) =>
        a[endWith(b)] &&
        a[endWith(b)].place === b[endWith(b)]?.place &&
        gapOf(a, b, shift, endWith(b)) <= (isOneTrip(a, b) ? gaps.onRoute : gaps.atGates) &&
        !meetings.some((meeting) => meeting.b === b),
    );
    if (b) meetings.push({ a, b, gap: gapOf(a, b, shift, endWith(b)) });
  }
  return meetings;
}

function ratioOf(gaps, { a, b, gap }, shift, pace, parts) {
  const byEntry = a.entry && b.entry;
  const ofGates = byEntry && a.gate && b.gate ? gaps.gates[Number(Math.abs(a.gate - b.gate) <= 1)] : 1;
  const against = (habit) => gaps.entries[pace][gap] * ofGates * Math.exp(Math.min(a[habit], b[habit]) / 8);
  if (!byEntry) return parts ? 1 : against('ofTap') / 3;
  if (parts || !a.isWhole || !b.isWhole) return against('ofTap');
  return a.route === b.route
    ? against('ofRoute') * gaps.exits[pace][exitTicks(gaps, a, b, shift)]
    : 0.03 * against('ofTap');
}

function scoreOf(gaps, ofA, ofB, meetings, shift) {
  const kinds = [];
  for (const [word, times] of Object.entries({
    always: [0, 1, 2],
    weekdays: [0, 1],
    mornings: [0],
    evenings: [1],
    weekends: [2],
  }))
    for (const pace of [0, 1])
      for (const parts of [false, true])
        for (const [share, often] of [
          [0.95, 'always'],
          [0.7, 'mostly'],
          [0.4, 'sometimes'],
          [0.15, 'sometimes'],
        ]) {
          if (parts && share < 0.7) continue;
          let ratio = parts ? 0.1 : 1;
          for (const when of times) {
            const met = meetings.filter(({ b }) => b.when === when);
            const chances = Math.min(
              ...[ofA, ofB].map((own) => own.filter((one) => one.when === when).length),
            );
            for (const meeting of met)
              ratio *= 1 - share + share * ratioOf(gaps, meeting, shift, pace, parts);
            ratio *= (1 - share) ** Math.max(0, chances - met.length);
          }
          kinds.push({ ratio, pattern: parts ? 'parting' : word === 'always' ? often : word });
        }
  const { pattern } = kinds.reduce((best, kind) => (kind.ratio > best.ratio * (1 + 1e-9) ? kind : best));
  return { score: Math.log(total(kinds, ({ ratio }) => ratio) / 20), pattern };
}

/** The most whole ticks, up to `limit`, within which an entry has at most 32 others on each side. */
function reachOf(gaps, one, others, limit) {
  const apart = others.map(({ entry }) => entry.time - one.entry.time);
  let reach = limit;
  while ([1, -1].some((side) => apart.filter((gap) => side * gap > 0 && side * gap <= reach).length > 32))
    reach -= gaps.tick;
  return reach;
}

/** The steps of surprise that a card loses at a station, for entering with more riders than there are some minutes off. */
function bunchingOf(own, all, tick) {
  const apart = own.flatMap((one) =>
    all.filter((other) => other !== one).map((other) => gapOf(one, other, 0, 'entry')),
  );
  const width = tick === 60 ? 60 : 41;
  const usual = (apart.filter((gap) => gap > 60 && gap <= 180).length * width) / 240;
  const extra = (apart.filter((gap) => gap <= 20).length - usual - 2.5 * Math.sqrt(usual)) / own.length;
  return steps(1 + Math.max(0, Math.min(1, (extra - 0.9) / 1.6)) * (600 / width - 1));
}

const choices = (all, some) => (some >= all || some === 0 ? 1 : (all / some) * choices(all - 1, some - 1));

function hasLead(gaps, ofA, ofB, shift, isByRoute) {
  const best = (byPace, at) => steps(Math.max(byPace[0][at], byPace[1][at]));
  const [reach, habit] = isByRoute ? ['routeReach', 'ofRoute'] : ['reach', 'ofTap'];
  return [...new Set(ofA.map(({ from }) => from))].filter(Boolean).some((station) => {
    const [own, other] = [ofA, ofB].map((some) => some.filter(({ from }) => from === station));
    const met = own.flatMap((a) =>
      other.flatMap((b) => {
        const gap = gapOf(a, b, shift, 'entry');
        if (gap > Math.min(a[reach], b[reach]) || (isByRoute && !isOneTrip(a, b))) return [];
        const atExit = isByRoute ? best(gaps.exits, exitTicks(gaps, a, b, shift)) : 0;
        return [steps(1 + Math.exp((best(gaps.entries, gap) + Math.min(a[habit], b[habit]) + atExit) / 8))];
      }),
    );
    const ways = 8 * Math.log(choices(Math.min(own.length, other.length), met.length));
    return met.length >= (isByRoute ? 1 : 2) && total(met, Number) - ways >= 56;
  });
}

/** For trips of at most 28 days, whose ends may be null. */
export function referenceCompanions(trips, tick, falseShare) {
  const journeys = trips.map(journeyOf).sort((a, b) => a.first.time - b.first.time);
  const facts = factsOf(journeys, tick);
  const [gaps, judge, cards] = [
    new Gaps(facts),
    habitsOf(journeys, facts),
    groupBy(journeys, ({ card }) => card),
  ];
  for (const own of cards.values()) {
    own.forEach((one, at) => {
      const { tap, route } = judge(own, one, own[at - 1]);
      const there = (some) => some.filter(({ from }) => from === one.from);
      one.bunching = one.entry ? bunchingOf(there(own), there(journeys), tick) : 0;
      [one.ofTap, one.ofRoute] = [tap, route].map((chance) => Math.max(0, -steps(chance) - one.bunching));
      if (!one.entry) return;
      one.reach = reachOf(
        gaps,
        one,
        journeys.filter(({ from }) => from === one.from),
        gaps.atGates,
      );
      one.routeReach = reachOf(
        gaps,
        one,
        journeys.filter(({ route }) => route === one.route),
        gaps.onRoute,
      );
    });
  }
  const expectedOf = (own, others) =>
    total(own, (one) => {
      const { tap, route } = judge(
        others,
        one,
        others.findLast(({ first }) => first.time < one.first.time - 300),
      );
      const rate =
        (2 * gaps.atGates + tick) * tap + (one.isWhole ? 2 * (gaps.onRoute - gaps.atGates) * route : 0);
      return 1 - Math.exp(-rate * Math.exp(one.bunching / 8));
    });

  const [real, moved, pairs] = [new Float64Array(GRADES), new Float64Array(GRADES), []];
  for (const [a, ofA] of cards) {
    for (const [b, ofB] of cards) {
      for (const shift of a === b ? [] : byBytes(a, b) < 0 ? [0, gaps.shift] : [gaps.shift]) {
        const meetings = meetingsOf(gaps, ofA, ofB, shift);
        if (
          meetings.length < 2 ||
          ![false, true].some((isByRoute) => hasLead(gaps, ofA, ofB, shift, isByRoute))
        )
          continue;
        const { score, pattern } = scoreOf(gaps, ofA, ofB, meetings, shift);
        if (score < 8) continue;
        (shift ? moved : real)[gradeOf(score)]++;
        if (shift) continue;
        const apart = meetings.map(({ gap }) => gap).sort((x, y) => x - y);
        pairs.push({
          ...{ a, b, score, pattern, together: meetings.length },
          expected: (expectedOf(ofA, ofB) + expectedOf(ofB, ofA)) / 2,
          days: new Set(meetings.map(({ a }) => a.first.day)).size,
          median_gap_s: (apart[(apart.length - 1) >> 1] + apart[apart.length >> 1]) / 2,
        });
      }
    }
  }
  const cut = cutAt(falseShare, real, moved);
  return pairs
    .filter(({ score }) => gradeOf(score) >= cut.grade)
    .map((pair) => ({ ...pair, chance: Math.max(1e-6, cut.chances[gradeOf(pair.score)]) }));
}
