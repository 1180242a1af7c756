import { createHash } from 'node:crypto';
import { ByteBuffer, hashBytes, utf8, viewOf } from '../../columns/bytes.js';
import { kernel, type Task } from '../../engine/engine.js';
import { BadGeometry, type Box, boxOf, type Geometry, type TypeName, typeName } from '../../geo/geometry.js';
import { withGeos } from '../../geo/overlay/geos.js';
import { RejectLog, type Tally } from '../../table/rejects.js';
import { SortedWriter } from '../../table/sorted.js';
import type { FeaturePiece } from '../../vector/plan.js';
import { FeatureReader, type FeaturesRead } from '../../vector/reader.js';
import { appendRecord, geometryCell, recordsIn } from '../../vector/records.js';
import { codesOf, levelOfOneCode, MAX_LEVEL } from '../quadtree.js';
import { NO_CELL } from './file-store.js';

// A load's two stages. The first checks the features and brings those of one id together; the second, once the
// level is known, keeps the last of each id and sorts them by code. What the store held is the first source.

export const CHECKED = 'checked';

/** The label of a checked record. A feature that was in the store has row 0. */
type Place = [piece: number, row: number, serial: number, box: Box | null, id: string | null];

const digest = (text: string): string => createHash('sha256').update(text).digest('base64url').slice(0, 27);

/** An index takes ids of up to 512 bytes. */
const LONGEST_ID = 128;

interface CheckParams {
  readonly extent: Box;
  /** The field of the ids. */
  readonly id?: number;
  /** The fields' names, if a feature's id is to be made from all that it holds. */
  readonly contentKeys?: readonly string[];
  readonly partitions: number;
  readonly listRejects: boolean;
}

export interface Checked extends FeaturesRead {
  /** How many features have each `levelOfOneCode`. */
  readonly levels: number[];
  readonly types: TypeName[];
}

export const checkFeatures = kernel<CheckParams, Checked, FeaturePiece>(
  import.meta.url,
  'checkFeatures',
  ({ extent, id: idField, contentKeys, partitions, listRejects }) =>
    withGeos((task: Task, piece: FeaturePiece) => {
      const reader = new FeatureReader(task, piece, listRejects);
      const [levels, types] = [new Array<number>(MAX_LEVEL + 1).fill(0), new Set<TypeName>()];
      const outputs = new Map<number, ByteBuffer>();
      const { isStored } = piece.plan;
      let serial = 0;
      reader.forEach((given, record, row) => {
        const values = reader.values(record);
        let id = idField === undefined ? '' : String(values[idField] ?? '');
        if (idField !== undefined && id === '' && !isStored) throw new BadGeometry('missing_id');
        let geometry: Geometry | undefined = given;
        if (given?.dimension === 2 && !isStored) {
          const { parts } = reader.shape(given);
          geometry = { dimension: 2, isMulti: given.isMulti || parts.length > 1, parts };
        } else if (given?.dimension === 1 && given.parts.some(([line]) => line.length < 4))
          throw new BadGeometry();
        const box = geometry ? boxOf(geometry.parts) : null;
        if (box) {
          levels[levelOfOneCode(box, extent)]++;
          types.add(typeName(geometry!));
          if (
            !isStored &&
            (box[0] < extent[0] || box[1] < extent[1] || box[2] > extent[2] || box[3] > extent[3])
          )
            reader.count('outside_extent');
        }
        const cell = isStored ? record[1] : geometryCell(geometry);
        if (contentKeys)
          id = digest(
            cell +
              JSON.stringify(
                contentKeys
                  .flatMap((name, at) => (values[at] === null ? [] : [[name, String(values[at])]]))
                  .sort(),
              ),
          );
        const key = utf8(id);
        const partition =
          id === ''
            ? task.partition % partitions
            : (hashBytes(viewOf(key), 0, key.length) >>> 0) % partitions;
        // Labels are read as Latin-1.
        const place: Place = [
          task.partition,
          row,
          serial++,
          box,
          id === '' ? null : Buffer.from(key).toString('base64'),
        ];
        if (!outputs.has(partition)) outputs.set(partition, new ByteBuffer());
        appendRecord(outputs.get(partition)!, JSON.stringify(place), cell, values);
      });
      for (const [partition, out] of outputs) task.emit(CHECKED, partition, [out.contents()]);
      // What the store held is no input row.
      return { ...reader.finish(), ...(isStored && { rows: 0 }), levels, types: [...types] };
    }),
);

interface CodeParams {
  readonly extent: Box;
  readonly level: number;
  readonly hasIds: boolean;
  readonly isIndex: boolean;
  readonly listRejects: boolean;
}

export const codeFeatures = kernel<CodeParams, { rejected: Tally; counts: Tally }>(
  import.meta.url,
  'codeFeatures',
  ({ extent, level, hasIds, isIndex, listRejects }) =>
    (task) => {
      function* checked(): Generator<[Place, geometry: string, values: string]> {
        for (const block of task.blocks(CHECKED))
          for (const [label, geometry, values] of recordsIn(block))
            yield [JSON.parse(label) as Place, geometry, values];
      }
      // Blocks come in the order of the input.
      const latest = new Map<string, string>();
      for (const [[piece, row, serial, , id]] of hasIds ? checked() : [])
        if (id !== null && row > 0) latest.set(id, `${piece} ${serial}`);

      // Features that are alike in everything are numbered, so that all are kept.
      const alike = new Map<string, number>();
      const documentId = (id: string): string => {
        const text = Buffer.from(id, 'base64').toString();
        if (!hasIds) return `${text}-${alike.set(id, (alike.get(id) ?? 0) + 1).get(id)}`;
        return text.length > LONGEST_ID ? digest(text) : text;
      };
      const writer = new SortedWriter(task, { syntax: 'tsv', columns: [], guard: false });
      const rejects = new RejectLog(task, listRejects);
      const counts = { features: 0, replaced: 0, with_one_code: 0 };
      for (const [[piece, row, serial, box, id], geometry, values] of checked()) {
        if (id !== null && latest.has(id) && latest.get(id) !== `${piece} ${serial}`) {
          if (row === 0) counts.replaced++;
          else rejects.addAs('duplicate_id', piece, row, values);
          continue;
        }
        const codes = box ? codesOf(box, extent, level) : [];
        counts.features++;
        if (codes.length === 1) counts.with_one_code++;
        for (const code of box ? codes.slice(0, isIndex ? 1 : undefined) : [NO_CELL]) {
          writer.key.ascii(code).integer(piece).integer(serial);
          writer.row
            .verbatim(isIndex ? JSON.stringify(documentId(id!)) : code)
            .verbatim(JSON.stringify(box))
            .verbatim(codes.join(' '))
            .verbatim(geometry)
            .verbatim(values)
            .end();
          writer.add();
        }
      }
      writer.close();
      return { rejected: rejects.finish(), counts };
    },
);
