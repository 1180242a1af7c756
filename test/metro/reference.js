// The rules of `metro`, written as plainly as they can be, for the fast code to be checked against.
// Times are seconds from 2018-09-01.
import fc from 'fast-check';
import { byBytes, rounded } from '../support/jobs.js';

export const iso = (second) =>
  second === null ? null : new Date(Date.UTC(2018, 8, 1) + second * 1000).toISOString().slice(0, 19);

export const tapRow = ({ card, time, station, type }) => ({ card, time: iso(time), station, type });

export const tripRow = (trip) => ({
  inferred: null,
  ...trip,
  entered: iso(trip.entered),
  exited: iso(trip.exited),
});

export const serviceDay = (second) => Math.floor((second - 4 * 3600) / 86400);

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

export function referenceTrips(taps) {
  const rejected = {};
  const reject = (reason, rows) => (rejected[reason] = (rejected[reason] ?? 0) + rows);
  const distinct = new Map();
  for (const tap of taps) {
    const station = ['', '-'].includes(tap.station) ? '\uffff' : tap.station;
    const key = JSON.stringify([tap.card, tap.time, tap.type, station]);
    if (tap.type === 'bus') reject('not_metro', 1);
    else if (distinct.has(key)) reject('duplicate', 1);
    else distinct.set(key, { ...tap, station });
  }
  const trips = [];
  for (const [card, own] of [...groupBy(distinct.values(), (tap) => tap.card)].sort((a, b) =>
    byBytes(a[0], b[0]),
  )) {
    const left = own.toSorted((a, b) => a.time - b.time || byBytes(a.station, b.station));
    let open;
    while (left.length > 0) {
      const now = left.filter((tap) => tap.time === left[0].time);
      const tap = now.find(({ type }) => type === (open ? 'out' : 'in')) ?? now[0];
      left.splice(left.indexOf(tap), 1);
      if (tap.type === 'in' ? open : !open) reject('unpaired', 1);
      if (tap.type === 'out' && open) {
        if ([open.station, tap.station].includes('\uffff')) reject('unknown_station', 2);
        else if (open.station === tap.station) reject('same_station', 2);
        else if (tap.time - open.time > 4 * 3600) reject('too_long', 2);
        else if (serviceDay(tap.time) !== serviceDay(open.time)) reject('different_days', 2);
        else
          trips.push({
            card,
            origin: open.station,
            destination: tap.station,
            entered: open.time,
            exited: tap.time,
          });
      }
      open = tap.type === 'in' ? tap : undefined;
    }
    if (open) reject('unpaired', 1);
  }
  return { trips, rejected };
}

/** What a card is compared by, and when two of those are the same. */
export function comparison({ match, tolerance, slot }) {
  const slotOfDay = (time) => Math.floor((time % 86400) / slot);
  const sameSlot = (a, b) => Math.floor(a / 86400) === Math.floor(b / 86400) && slotOfDay(a) === slotOfDay(b);
  if (match === 'points') {
    const taps = (trip) => [
      { place: `in ${trip.origin}`, time: trip.entered, inferred: trip.inferred === 'origin' },
      { place: `out ${trip.destination}`, time: trip.exited, inferred: trip.inferred === 'destination' },
    ];
    return {
      items: (trips) => trips.flatMap(taps).filter((tap) => tap.time !== null),
      same: (a, b) => a.place === b.place && sameSlot(a.time, b.time) && !(a.inferred && b.inferred),
    };
  }
  const close = {
    together: (a, b) => Math.abs(a - b) <= tolerance,
    slots: sameSlot,
    routine: (a, b) => slotOfDay(a) === slotOfDay(b),
  }[match];
  const same = (a, b) => {
    if (a.origin !== b.origin || a.destination !== b.destination || (a.inferred && b.inferred)) return false;
    const known = ['entered', 'exited'].filter((end) => a[end] !== null && b[end] !== null);
    return (match === 'routine' ? known.slice(0, 1) : known).every((end) => close(a[end], b[end]));
  };
  return { items: (trips) => trips, same };
}

function largestMatching(as, bs, same) {
  const partners = new Map();
  const place = (a, tried) =>
    bs.some((b) => {
      if (tried.has(b) || !same(a, b)) return false;
      tried.add(b);
      return (!partners.has(b) || place(partners.get(b), tried)) && partners.set(b, a);
    });
  return as.filter((a) => place(a, new Set())).length;
}

/** `percent` is the threshold. */
export function referencePairs(trips, { percent = 0, minShared = 1, minTrips = 1, ...rule }) {
  const { items, same } = comparison(rule);
  const cards = [...groupBy(trips, (trip) => trip.card)]
    .filter(([, own]) => own.length >= minTrips)
    .map(([card, own]) => [card, items(own)]);
  const pairs = [];
  for (const [a, as] of cards) {
    for (const [b, bs] of cards.filter(([other]) => byBytes(a, other) < 0)) {
      const shared = largestMatching(as, bs, same);
      const union = as.length + bs.length - shared;
      if (shared < minShared || 100 * shared < percent * union) continue;
      pairs.push({ a, b, similarity: shared / union, shared, a_trips: as.length, b_trips: bs.length });
    }
  }
  pairs.sort((x, y) => y.similarity - x.similarity || byBytes(x.a, y.a) || byBytes(x.b, y.b));
  return pairs.map((pair) => ({ ...pair, similarity: rounded(pair.similarity) }));
}

/** The options that ask the library for what `referencePairs` computes. */
export function optionsFor({ match, tolerance, slot, percent, minShared, minTrips }) {
  const span = match === 'together' ? { tolerance: `${tolerance}s` } : { slot: `${slot}s` };
  const threshold = percent === undefined ? undefined : percent / 100;
  return { match, ...span, threshold, minShared: minShared ?? (threshold ? undefined : 1), minTrips };
}

export const anyCard = fc.constantFrom(
  'A',
  'B',
  'a',
  '01067',
  '1067',
  '9007199254740993',
  '卡',
  '😀',
  'ｚ',
  'A B',
);

export const anyRule = (match) =>
  fc.record({
    match: fc.constant(match),
    tolerance: fc.constantFrom(0, 30, 120, 1000),
    slot: fc.constantFrom(60, 420, 600, 1800),
    percent: fc.constantFrom(undefined, 10, 25, 33, 50, 60, 85, 100),
    minShared: fc.constantFrom(undefined, undefined, 1, 2, 3),
    minTrips: fc.integer({ min: 1, max: 3 }),
  });

/** Cards that each take some of a few journeys, a little early or late. Their trips may overlap, or lack an end. */
export const anyTrips = fc
  .array(
    fc.record({
      origin: fc.constantFrom('X', 'Y'),
      destination: fc.constantFrom('P', 'P', 'Q'),
      day: fc.nat(2),
      minute: fc.nat(25),
    }),
    { minLength: 1, maxLength: 12, size: 'max' },
  )
  .chain((journeys) => {
    const late = fc.constantFrom(0, 0, 0, 1, 30, 31, 60, 120, 121);
    const gap = fc.constantFrom(...Array(12).fill('none'), 'entered', 'exited', 'origin', 'destination');
    const taken = fc.array(fc.tuple(fc.constantFrom(...journeys), late, late, gap), {
      maxLength: 14,
      size: 'max',
    });
    return fc.tuple(
      fc.boolean(),
      fc.uniqueArray(fc.tuple(anyCard, taken), { selector: ([card]) => card, minLength: 2, maxLength: 9 }),
    );
  })
  .map(([hasGaps, cards]) => {
    const trips = cards.flatMap(([card, taken]) =>
      taken.map(([{ origin, destination, day, minute }, lateIn, lateOut, gap]) => {
        const start = day * 86400 + 8 * 3600 + minute * 60;
        const trip = { card, origin, destination, entered: start + lateIn, exited: start + 1500 + lateOut };
        if (!hasGaps || gap === 'none') return trip;
        const inferred = ['entered', 'origin'].includes(gap) ? 'origin' : 'destination';
        return { ...trip, inferred, ...(gap === inferred ? {} : { [gap]: null }) };
      }),
    );
    return [...new Map(trips.map((trip) => [JSON.stringify(trip), trip])).values()];
  });
