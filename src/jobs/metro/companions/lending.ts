import { pack, unpackEach } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { groupsOf, pick } from '../../../columns/sort.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { pickCards } from '../card-columns.js';
import { bunchingOf } from './bunches.js';
import type { Judged } from './meetings.js';
import { type City, LEAD, type Part, partitionOf } from './stages.js';

// A test needs the journeys of both cards. The second card's partition lends them to the first's, so no task holds
// more than its own cards and those that they have leads with.

const COLUMNS = ['routes', 'times', 'durations', 'gates', 'ofTap', 'ofRoute', 'bunching'] as const;

/** Some cards' journeys, and their leads. */
export interface Lent extends Judged {
  /** The first card of each lead, as in `LEAD`, and the second by its place here. */
  firsts: Int32Array;
  seconds: Int32Array;
}

export function judgedPart(task: Task): Part & Judged {
  const [part] = unpackEach<Part>(task.blocks('judged'));
  const lists = Array.from(unpackEach<{ list: Int32Array }>(task.blocks('bunched')), ({ list }) => list);
  return { ...part, bunching: bunchingOf(part, part.first, lists) };
}

const FIRSTS = 2 ** 32;

/** Each lead once, though several stations may give it, in the order of the second cards. */
function distinctLeads(task: Task, { first }: Part): Pick<Lent, 'firsts' | 'seconds'> {
  const all = new Float64Array(task.size('leads') / 4 / LEAD.width);
  let count = 0;
  for (const { list } of unpackEach<{ list: Int32Array }>(task.blocks('leads')))
    for (let at = 0; at < list.length; at += LEAD.width)
      all[count++] = (list[at + LEAD.b] - first) * FIRSTS + (list[at + LEAD.a] >>> 0);
  const leads = all
    .subarray(0, count)
    .sort()
    .filter((lead, at) => lead !== all[at - 1]);
  const [firsts, seconds] = [new Int32Array(leads.length), new Int32Array(leads.length)];
  leads.forEach((lead, at) => {
    firsts[at] = lead % FIRSTS;
    seconds[at] = Math.floor(lead / FIRSTS);
  });
  return { firsts, seconds };
}

export const lendJourneys = kernel<City>(import.meta.url, 'lendJourneys', ({ firstCards }) => (task) => {
  const own = judgedPart(task);
  const { firsts, seconds } = distinctLeads(task, own);
  const partitions = firsts.map((card) => partitionOf(firstCards, Math.max(card, ~card)));
  for (const [partition, leads] of groupsOf(partitions, firstCards.length)) {
    const lent = new IntList();
    const places = leads.map((lead) => {
      if (lent.length === 0 || lent.values[lent.length - 1] !== seconds[lead]) lent.push(seconds[lead]);
      return lent.length - 1;
    });
    const journeys = pickCards(own, COLUMNS, lent.contents());
    task.emit('lent', partition, pack<Lent>({ ...journeys, firsts: pick(firsts, leads), seconds: places }));
  }
});
