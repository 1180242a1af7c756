import { utf8 } from '../../../columns/bytes.js';
import { valuesOf } from '../../../command/spec.js';
import type { KafkaReader } from '../../../services/kafka-reader.js';
import { groupOffsets } from '../../../stream/group-offsets.js';
import type { LiveRun } from '../../../stream/live.js';
import type { TopicJob } from '../../../stream/topic.js';
import { addTally } from '../../../table/rejects.js';
import { PARCELS_WATCH, type ParcelsWatchOptions } from '../specs.js';
import type { BatchClipper, Outcome } from './batch.js';

const NOTHING: Outcome = { pieces: [], messages: [], counts: {} };

const withId = ({ id, line }: Outcome['pieces'][number]): string =>
  line.replace('"Feature",', () => `"Feature","id":${JSON.stringify(id)},`);

/** Clips the store by a topic's patches. It has no state but the offsets. */
export const patchTopic = (
  run: LiveRun,
  clipper: BatchClipper,
  reader: KafkaReader,
  options: ParcelsWatchOptions & { topic: string; group: string },
): TopicJob => ({
  checkpoint: groupOffsets('parcels', run, reader, {
    ...options,
    redisPrefix: valuesOf(PARCELS_WATCH.options, options).redisPrefix,
  }),
  async take(fetched) {
    const patches = fetched.flatMap(({ partition, records }) =>
      records.map(({ offset, value }) => ({
        file: `${options.topic}/${partition}`,
        row: offset,
        text: new TextDecoder(options.encoding).decode(value),
      })),
    );
    const { pieces, messages, counts } = patches.length > 0 ? await clipper.clip(patches) : NOTHING;
    return {
      accounts: messages,
      *lines() {
        for (let at = 0; at < pieces.length; at += 1000)
          yield utf8(
            pieces
              .slice(at, at + 1000)
              .map(withId)
              .join(''),
          );
      },
      records: () => pieces.map((piece) => ({ key: piece.id, value: withId(piece).trimEnd() })),
      done: () => addTally(run.ledger.counts, counts),
    };
  },
});
