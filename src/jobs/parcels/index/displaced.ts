import { readGeoJson } from '../../../geo/geojson.js';
import { type Box, boxOf } from '../../../geo/geometry.js';
import { Unavailable } from '../../../services/outage.js';
import { describeFault, type SearchClient, type ServerFault } from '../../../services/search.js';
import { liesElsewhere } from '../store/identity.js';

export interface Placed {
  readonly id: string;
  /** The id that format 1 had for it, if that is another. */
  readonly replaces?: string;
  readonly box: Box | null;
}

interface Stored {
  readonly error?: ServerFault;
  readonly found?: boolean;
  readonly _source?: { geometry?: unknown };
}

/** Few enough for the smallest limit on a request. */
const IDS_A_REQUEST = 500;

/** How many of the features' ids the index has, and those of them that it has at another place. */
export async function lookUp(
  client: SearchClient,
  features: readonly Placed[],
): Promise<{ found: number; displaced: string[] }> {
  const wanted = features.flatMap((one) => (one.replaces ? [one, { ...one, id: one.replaces }] : [one]));
  const result = { found: 0, displaced: [] as string[] };
  for (let start = 0; start < wanted.length; start += IDS_A_REQUEST) {
    const some = wanted.slice(start, start + IDS_A_REQUEST);
    const { docs } = await client.send<{ docs: Stored[] }>('POST', `${client.path}/_mget?_source=geometry`, {
      ids: some.map(({ id }) => id),
    });
    docs.forEach(({ error, found, _source: source }, at) => {
      if (error) throw new Unavailable(`${client.name} cannot give its documents (${describeFault(error)}).`);
      if (!found) return;
      result.found++;
      const geometry = readGeoJson(source?.geometry);
      if (liesElsewhere(geometry ? boxOf(geometry.parts) : null, some[at].box))
        result.displaced.push(some[at].id);
    });
  }
  return result;
}
