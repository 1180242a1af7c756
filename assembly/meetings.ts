import { item, setItem } from './memory';

// Adds up the evidence of one card's meetings with every other. `src/jobs/metro/companions/leads.ts` describes it, and
// `lanes.ts` there the places.

const TIME = 0;
const CARD = 4;
const FACTS = 8;
const EXIT = 12;
const PLACE: i32 = 16;

/** Lists of steps of evidence: by the gap at the entry, by that at the exit, by a draw in its place, and what a sum of those adds. */
let entrySteps: i32 = 0;
let exitSteps: i32 = 0;
let longestExitGap: i32 = 0;
let drawnSteps: i32 = 0;
let added: i32 = 0;
/** By card: the number of its meetings with the card in hand, and their evidence. All 0 between calls. */
let found: i32 = 0;
/** The cards that have any. */
let met: i32 = 0;

export function startMeetings(
  entry: i32,
  exit: i32,
  longest: i32,
  drawn: i32,
  sums: i32,
  byCard: i32,
  list: i32,
): void {
  entrySteps = entry;
  exitSteps = exit;
  longestExitGap = longest;
  drawnSteps = drawn;
  added = sums;
  found = byCard;
  met = list;
}

/** Goes from a place in one direction, as far as the entry at `own` reaches. Returns the new end of `met`. */
function walk(own: i32, from: i32, step: i32, shift: i32, above: i32, isByRoute: bool, end: i32): i32 {
  const time = load<i32>(own, TIME) + shift;
  const exit = load<i32>(own, EXIT);
  const surprise: i32 = load<u8>(own, FACTS);
  const reach: i32 = load<u8>(own, FACTS + 1);
  const lot: i32 = load<u8>(own, FACTS + 2);
  const byGap = entrySteps;
  const sums = added;
  const byCard = found;
  for (let at = from; ; at += step) {
    const gap = abs(load<i32>(at, TIME) - time);
    if (gap >= reach) break;
    const card = load<i32>(at, CARD);
    // No branch could be foreseen here: this is all ones for a meeting, and else 0.
    const meets = ((above - card) & (gap - <i32>load<u8>(at, FACTS + 1))) >> 31;
    let steps = item(byGap, gap) + min(surprise, <i32>load<u8>(at, FACTS));
    if (isByRoute && shift == 0)
      steps += item(exitSteps, min(longestExitGap, abs(load<i32>(at, EXIT) - exit)));
    else if (isByRoute) steps += item(drawnSteps, (lot + 37 * <i32>load<u8>(at, FACTS + 2)) & 0xff);
    const tally = load<i64>(byCard + 8 * card);
    store<i32>(end, card);
    end += 4 & meets & -(<i32>(tally == 0));
    store<i64>(byCard + 8 * card, tally + ((((<i64>item(sums, steps)) << 32) + 1) & (<i64>meets)));
  }
  return end;
}

/**
 * For the card whose entries have the places listed at `entries`. With a `shift`, `later` has the place to which each is moved.
 * Writes the card, the evidence and the meetings of each other that has enough of both to `leads`, and returns how many they are.
 */
export function followCard(
  places: i32,
  entries: i32,
  entryCount: i32,
  isByRoute: bool,
  shift: i32,
  later: i32,
  least: i32,
  fewest: i32,
  leads: i32,
): i32 {
  let end = met;
  for (let entry = 0; entry < entryCount; entry++) {
    const own = places + 4 * item(entries, entry);
    const middle = shift == 0 ? own : places + 4 * item(later, item(entries, entry) >> 2);
    // As they are, two cards need meet only once.
    const above = shift == 0 ? load<i32>(own, CARD) : -1;
    end = walk(own, middle, PLACE, shift, above, isByRoute, end);
    end = walk(own, middle - PLACE, -PLACE, shift, above, isByRoute, end);
  }
  let count = 0;
  for (let at = met; at < end; at += 4) {
    const card = load<i32>(at);
    const meetings = item(found, 2 * card);
    const evidence = item(found, 2 * card + 1);
    store<i64>(found + 8 * card, 0);
    if (((least - 1 - evidence) & (fewest - 1 - meetings)) >= 0) continue;
    setItem(leads, count++, card);
    setItem(leads, count++, evidence);
    setItem(leads, count++, meetings);
  }
  return count / 3;
}
