import { inputError } from '../errors.js';
import { printable } from '../wording.js';
import { type Outage, Unavailable } from './outage.js';
import { describeFault, isPassing, type SearchClient, type ServerFault, TooLarge } from './search.js';

export interface Document {
  readonly id: string;
  readonly json: string;
  /** The id of another document, which is deleted. */
  readonly replaces?: string;
}

/** If given, documents are expected to be new. It hears of those whose ids are taken, and throws to keep them out. */
type OnTaken<One> = (documents: One[]) => Promise<unknown>;

type Verb = 'index' | 'create' | 'delete';

interface BulkReply {
  readonly items: Record<string, { status: number; error?: ServerFault }>[];
}

/** Well under the 100 MB that a server takes, and under the 10 MB of the smallest hosted ones. */
const BATCH_CHARACTERS = 2 ** 21;
const REQUESTS_AT_ONCE = 2;

const TAKEN = 409;

const linesOf = (verb: Verb, { id, json, replaces }: Document): string =>
  verb === 'delete'
    ? `{"delete":{"_id":${JSON.stringify(replaces)}}}\n`
    : `{"${verb}":{"_id":${JSON.stringify(id)}}}\n${json}\n`;

/** Sends actions until the server has done each. Each has an id, so sending one twice does no harm. Gives the documents whose ids were taken. */
async function perform<One extends Document>(
  client: SearchClient,
  outage: Outage,
  verb: Verb,
  batch: readonly One[],
): Promise<One[]> {
  const taken: One[] = [];
  let left = batch;
  if (left.length === 0) return taken;
  await outage.retry(async () => {
    const body = Buffer.from(left.map((document) => linesOf(verb, document)).join(''));
    const { items } = await client.send<BulkReply>(
      'POST',
      `${client.path}/_bulk?filter_path=items.*.status,items.*.error`,
      body,
    );
    if (items?.length !== left.length)
      throw new Unavailable(`${client.name} answered for only a part of a batch.`);
    const replies = items.map((item) => item[verb]);
    // A deletion that finds nothing has no error.
    const isDone = replies.map(({ status, error }) => !error || (verb === 'create' && status === TAKEN));
    const refused = replies.findIndex(({ status }, at) => !isDone[at] && status < 500 && !isPassing(status));
    if (refused >= 0)
      throw inputError(
        `${client.name} refused the document ${printable(left[refused].id)} (${describeFault(replies[refused].error)}). Mend the cause, and run the load again.`,
      );
    taken.push(...left.filter((_, at) => replies[at].status === TAKEN));
    left = left.filter((_, at) => !isDone[at]);
    if (isDone.includes(true)) outage.noteProgress();
    if (left.length > 0)
      throw new Unavailable(
        `${client.name} cannot take documents (${describeFault(replies[isDone.indexOf(false)].error)}).`,
      );
  });
  return taken;
}

async function sendBatch<One extends Document>(
  client: SearchClient,
  outage: Outage,
  batch: readonly One[],
  onTaken?: OnTaken<One>,
): Promise<void> {
  const taken = await perform(client, outage, onTaken ? 'create' : 'index', batch);
  if (taken.length > 0) await onTaken!(taken);
  await perform(client, outage, 'index', taken);
  await perform(
    client,
    outage,
    'delete',
    batch.filter(({ replaces }) => replaces !== undefined),
  );
}

/** A server or a proxy may take less than a batch: nginx, as it comes, takes 1 MB. */
async function sendInParts<One extends Document>(
  client: SearchClient,
  outage: Outage,
  batch: readonly One[],
  onTaken?: OnTaken<One>,
): Promise<void> {
  try {
    await sendBatch(client, outage, batch, onTaken);
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    if (batch.length === 1)
      throw new TooLarge(`${client.name} refused the document ${printable(batch[0].id)}`);
    const half = batch.length >> 1;
    for (const part of [batch.slice(0, half), batch.slice(half)])
      await sendInParts(client, outage, part, onTaken);
  }
}

/** Reads documents only as fast as the server takes them. */
export async function sendAll<One extends Document>(
  client: SearchClient,
  outage: Outage,
  documents: AsyncIterable<One[]>,
  onTaken?: OnTaken<One>,
): Promise<void> {
  const running: Promise<void>[] = [];
  let [batch, characters] = [[] as One[], 0];
  const flush = async (): Promise<void> => {
    const sent = sendInParts(client, outage, batch, onTaken);
    // It is waited for in its turn.
    sent.catch(() => {});
    running.push(sent);
    [batch, characters] = [[], 0];
    if (running.length >= REQUESTS_AT_ONCE) await running.shift();
  };
  try {
    for await (const some of documents) {
      for (const document of some) {
        batch.push(document);
        if ((characters += document.json.length) >= BATCH_CHARACTERS) await flush();
      }
    }
    if (batch.length > 0) await flush();
    await Promise.all(running);
  } finally {
    await Promise.allSettled(running);
  }
}
