import type { transit_realtime as Feed } from 'gtfs-realtime-bindings';
import { errorMessage, inputError } from '../../../../errors.js';
import { CsvLines } from '../../../../formats/delimited/csv-lines.js';
import type { Converter } from '../../../../formats/source.js';
import { peek } from '../../../../io/streams.js';
import { printable } from '../../../../wording.js';

/** A snapshot is decoded whole. A large city's is under 1 MB. */
const MAX_SNAPSHOT_BYTES = 64e6;

/** A field that the feed has left out reads as zero, and must not be taken for one. */
function given<Message extends object>(message: Message | null | undefined, field: keyof Message): string {
  return message && Object.hasOwn(message, field) ? String(message[field]) : '';
}

/** The shortest decimal that the feed's 32-bit number stands for. */
function shortest(text: string): string {
  const value = Number(text);
  for (let digits = 6; text !== '' && digits <= 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return text;
}

async function decode(name: string, bytes: AsyncIterable<Uint8Array>): Promise<Feed.FeedMessage> {
  const { FeedMessage } = (await import('gtfs-realtime-bindings')).default.transit_realtime;
  const start = await peek(bytes, MAX_SNAPSHOT_BYTES);
  await start.close();
  try {
    if (!start.whole) throw new Error('it is over 64 MB');
    return FeedMessage.decode(start.head);
  } catch (error) {
    throw inputError(
      `${name}: this is not a whole GTFS Realtime snapshot (${printable(errorMessage(error), 100)}). ` +
        'Save the feed of vehicle positions again, one snapshot to a file.',
    );
  }
}

export const GTFS_REALTIME: Converter = {
  names: /\.pbf?$/i,
  async *toCsv(name, bytes) {
    const { header, entity } = await decode(name, bytes);
    const rows = new CsvLines();
    rows.add(['vehicle', 'time', 'lon', 'lat', 'speed_mps', 'bearing', 'trip_id', 'route_id', 'stop_id']);
    for (const { id, vehicle: report, isDeleted } of entity) {
      if (!report || isDeleted) continue;
      const { vehicle, position, trip } = report;
      rows.add([
        vehicle?.id || vehicle?.label || id,
        given(report, 'timestamp').replace(/^0$/, '') || given(header, 'timestamp'),
        ...(['longitude', 'latitude', 'speed', 'bearing'] as const).map((field) =>
          shortest(given(position, field)),
        ),
        given(trip, 'tripId'),
        given(trip, 'routeId'),
        given(report, 'stopId'),
      ]);
    }
    yield rows.take();
  },
};
