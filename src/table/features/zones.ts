import { foldName } from '../../columns/spelling.js';
import { inputError } from '../../errors.js';
import type { OpenContext } from '../../formats/context.js';
import { type Field, fieldNamed } from '../../formats/features/layer.js';
import { featuresOf } from '../../formats/features/source.js';
import { BadGeometry } from '../../geo/geometry.js';
import type { Shape } from '../../geo/overlay/shape.js';
import { shapeOf } from '../../geo/overlay/validity.js';
import { listSome } from '../../wording.js';
import type { Input } from '../spec.js';
import { FeatureReader } from './reader.js';
import { openSideLayer, type SideLayerOptions } from './side-layer.js';

export interface ZoneOptions extends SideLayerOptions {
  zonesId?: string;
  zonesLayer?: string;
  zonesEncoding?: string;
  zonesCrs?: string | number;
}

/** In the system that the job works in. Several may have one name. */
export interface Zone {
  readonly name: string;
  readonly shape: Shape;
}

const USUAL_NAMES = [
  'zone',
  'zone_name',
  'name',
  '名称',
  '区名',
  'xzqmc',
  'zone_id',
  'taz',
  'taz_id',
  'id',
  '编号',
].map(foldName);

/** -1 if the zones have no attribute, and so go by their numbers. */
function nameField(file: string, fields: readonly Field[], given?: string): number {
  const usual = (given === undefined ? USUAL_NAMES : [given])
    .map((name) => fieldNamed(fields, name))
    .find((at) => at >= 0);
  if (usual !== undefined) return usual;
  if (given === undefined && fields.length <= 1) return fields.length - 1;
  const fault =
    given === undefined ? 'cannot tell which attribute names the zones' : `there is no attribute "${given}"`;
  throw inputError(
    `${file}: ${fault}. Give --zones-id one of: ${listSome(
      fields.map(({ name }) => name),
      40,
    )}`,
  );
}

/** The polygons of `--zones`, in the order of the file. One that cannot be used stops the run, since it would alter the answer. */
export async function readZones(
  context: OpenContext,
  input: Input,
  options: ZoneOptions,
  planar = false,
): Promise<Zone[]> {
  const own = { layer: options.zonesLayer, encoding: options.zonesEncoding, crs: options.zonesCrs };
  const { fields, sources } = await openSideLayer(context, 'zones', input, own, options, planar);
  const [field, zones] = [nameField(sources[0].name, fields, options.zonesId), [] as Zone[]];
  for (const source of sources) {
    for await (const features of featuresOf(source)) {
      const reader = new FeatureReader(
        { partition: 0, emit: () => {} },
        { plan: source.plan, source: 0 },
        features(),
        false,
      );
      reader.forEach((geometry, record) => {
        if (geometry?.dimension !== 2) throw new BadGeometry(geometry ? 'not_polygon' : 'no_geometry');
        const name = field < 0 ? String(zones.length + 1) : String(reader.values(record)[field] ?? '').trim();
        if (name === '')
          throw inputError(
            `${source.name}, row ${record.row}: the zone has no ${fields[field].name}. Fill it in, or name another attribute with --zones-id.`,
          );
        zones.push({ name, shape: shapeOf(geometry.parts) });
      });
      const { firstRejected: fault } = reader.finish();
      if (fault) {
        const remedy =
          fault.reason === 'bad_position'
            ? 'Name its coordinate system with --zones-crs.'
            : 'Give a layer of polygons.';
        throw inputError(`${source.name}, row ${fault.row}: cannot be a zone (${fault.reason}). ${remedy}`);
      }
    }
  }
  return zones;
}
