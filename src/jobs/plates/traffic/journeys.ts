import type { Track } from '../scan/track.js';

/** A plate that is on more cars at once has only its latest journeys followed. */
const MOST_OPEN = 8;

/**
 * A vehicle's journeys, in the order of their starts, each as the places of its reads in the track. A read joins the
 * journey that it is nearest to, among those that a car could go on from. So a clone's reads, or a misread far away,
 * make journeys of their own.
 */
export function journeysOf(track: Track, gap: number): number[][] {
  const [journeys, { times }] = [[] as number[][], track];
  let open: number[][] = [];
  for (let at = 0; at < track.count; at++) {
    let [nearest, least]: [number[] | undefined, number] = [undefined, Infinity];
    if (open.some((journey) => times[at] - times[journey.at(-1)!] >= gap))
      open = open.filter((journey) => times[at] - times[journey.at(-1)!] < gap);
    for (const journey of open) {
      const last = journey.at(-1)!;
      const square = track.squareBetween(last, at) || 0;
      if (square <= least && !track.conflicts(last, at)) [nearest, least] = [journey, square];
    }
    if (nearest) nearest.push(at);
    else if (open.push(journeys[journeys.push([at]) - 1]) > MOST_OPEN) open.shift();
  }
  return journeys;
}

/** The times that a journey passes a camera. Reads in a row at one camera are one. */
export const passagesIn = ({ cameras }: Track, journey: readonly number[]): number =>
  journey.filter((read, at) => at === 0 || cameras[read] !== cameras[journey[at - 1]]).length;
