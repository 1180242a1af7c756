import { inputError } from '../../../../errors.js';
import { CsvLines } from '../../../../formats/delimited/csv-lines.js';
import type { Converter } from '../../../../formats/source.js';
import { readXml } from '../../../../formats/xml.js';
import { encodingNamed } from '../../../../io/encoding.js';
import { peek, toUtf8 } from '../../../../io/streams.js';
import { printable } from '../../../../wording.js';
import { GpxTracks, OTHER_VEHICLE } from './gpx-tracks.js';

/** Turns the elements of one kind of document into rows. */
interface ElementReader {
  open(tag: string, attributes: Record<string, string>): void;
  close?(tag: string, text: string): void;
  /** What makes the whole document useless. */
  fault?(): string | false;
}

/** Empty columns, whose names pass on what a file says of its `x` and `y`. */
export const IN_DEGREES = 'xy_in_degrees';
export const IN_METRES = 'xy_in_metres';

/** SUMO repeats its configuration in the opening comment. */
function sumoReader(rows: CsvLines, comment: string): ElementReader {
  const isGeo = /<fcd-output\.geo\s+value="(true|1|on|yes)"/i.test(comment);
  const unit = isGeo ? [IN_DEGREES] : /<fcd-output\s+value=/.test(comment) ? [IN_METRES] : [];
  const others = ['angle', 'type', 'pos', 'lane', 'edge', 'slope', 'z', 'acceleration', ...unit];
  rows.add(['vehicle', 'time', 'x', 'y', 'speed_mps', ...others]);
  let time = '';
  return {
    open(tag, attributes) {
      if (tag === 'timestep') ({ time } = attributes);
      if (tag !== 'vehicle') return;
      const { id, x, y, speed } = attributes;
      rows.add([id, time, x, y, speed, ...others.map((name) => attributes[name])]);
    },
  };
}

/** Track points only: waypoints and routes are plans, not fixes. */
function gpxReader(rows: CsvLines): ElementReader {
  rows.add(['time', 'lon', 'lat', 'speed_mps', 'ele', 'track', 'segment', OTHER_VEHICLE]);
  const tracks = new GpxTracks(rows);
  let name = '';
  let point: Record<string, string> | undefined;
  let [track, segment, points, times] = [0, 0, 0, 0];
  return {
    fault: () =>
      points > 0 &&
      times === 0 &&
      'its track points have no times. Export a recorded track, not a planned one.',
    open(tag, { lon, lat }) {
      if (tag === 'trk') [track, name] = [track + 1, ''];
      else if (tag === 'trkseg') segment++;
      else if (tag === 'trkpt') point = { lon, lat };
    },
    close(tag, text) {
      if (tag === 'trk') tracks.close(name, track);
      else if (tag === 'name' && !point) name ||= text.trim();
      if (!point) return;
      if (tag === 'time' || tag === 'speed' || tag === 'ele') point[tag] ??= text.trim();
      if (tag !== 'trkpt') return;
      tracks.add(name, [
        point.time,
        point.lon,
        point.lat,
        point.speed,
        point.ele,
        String(track),
        String(segment),
      ]);
      [points, times, point] = [points + 1, times + Number(point.time !== undefined), undefined];
    },
  };
}

const READERS = new Map([
  ['fcd-export', sumoReader],
  ['gpx', gpxReader],
]);

/** SUMO floating car data and GPX, told apart by their root. */
export const XML: Converter = {
  names: /\.(xml|gpx|fcd)$/i,
  async *toCsv(name, bytes, encoding) {
    const rows = new CsvLines();
    let reader: ElementReader | undefined;
    let comment = '';
    const { head, chunks } = await peek(bytes, 200);
    const declared = /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(head.toString('latin1', 0, 200))?.[1];
    const actual =
      encoding === 'utf-8' && declared && !/^utf/i.test(declared) ? encodingNamed(declared) : encoding;
    const steps = readXml(name, toUtf8(name, chunks, actual), {
      comment: (more) => void (comment += reader ? '' : more),
      open(tag, attributes) {
        reader ??= READERS.get(tag)?.(rows, comment);
        if (!reader) {
          throw inputError(
            `${name}: this XML begins with <${printable(tag, 40)}>. Give GPX, or what SUMO writes with --fcd-output.`,
          );
        }
        reader.open(tag, attributes);
      },
      close: (tag, text) => reader?.close?.(tag, text),
    });
    for await (const _ of steps) yield rows.take();
    const fault = reader?.fault?.();
    if (fault) throw inputError(`${name}: ${fault}`);
  },
};
