import { ByteBuffer } from '../../columns/bytes.js';
import { WGS84 } from '../../geo/crs.js';
import type { Chunks } from '../../io/chunks.js';
import { linesOf } from '../../io/streams.js';
import type { OutputColumn } from '../encode/encoder.js';
import type { Sink } from '../sink.js';
import { FeatureEncoder } from './encoder.js';
import type { Field, Value } from './layer.js';
import type { FeatureSink } from './sink.js';

const fieldOf = ({ name, type }: OutputColumn): Field => ({
  name,
  type: type === 'integer' ? type : type === 'decimal' || type === 'seconds' ? 'decimal' : 'text',
});

/**
 * Takes a table whose `line` column is its geometry, or else whose position is. A line is x, y, x, y…, and
 * bare arrays before its row are its first parts.
 */
export const positionsSink = (target: FeatureSink): Sink => ({
  format: (columns, zone) => ({ syntax: 'jsonl', columns, zone, guard: false, geographic: true }),
  write({ columns }, rows) {
    const line = columns.find((column) => column.type === 'line');
    const planar =
      line?.planar ?? !columns.some((column) => column.name === 'lon' && column.type === 'decimal');
    const [x, y] = planar ? ['x', 'y'] : ['lon', 'lat'];
    const fields = columns.filter((column) => column !== line).map(fieldOf);
    const format = target.format({
      fields,
      crs: planar ? undefined : WGS84,
      geometry: line ? 'LineString' : 'Point',
    });
    async function* features(): Chunks {
      const out = new ByteBuffer();
      const encoder = new FeatureEncoder(out, format);
      const parts: number[][] = [];
      for await (const lines of linesOf(rows)) {
        for (const json of lines) {
          const row = JSON.parse(json) as Record<string, unknown> | number[];
          if (Array.isArray(row)) {
            parts.push(row);
            continue;
          }
          const path = line
            ? ([] as number[]).concat(...parts.splice(0), row[line.name] as number[])
            : ([row[x], row[y]] as number[]);
          encoder.add({
            geometry: { dimension: line ? 1 : 0, isMulti: false, parts: [[path]] },
            values: fields.map(({ name }) => row[name] as Value),
          });
        }
        yield out.contents();
        out.length = 0;
      }
    }
    return target.write(format, features());
  },
});
