import { utf8 } from '../columns/bytes.js';
import type { Layer } from './features.js';

export async function* encodeGeoJson({ geometry: type, planar, batches }: Layer): AsyncGenerator<Uint8Array> {
  // A null system is how GeoJSON says that positions are not on the Earth.
  yield utf8(`{"type":"FeatureCollection",${planar ? '"crs":null,' : ''}"features":[`);
  let count = 0;
  for await (const features of batches) {
    const lines = features.map(({ positions, properties }) => {
      const geometry = { type, coordinates: type === 'Point' ? positions[0] : positions };
      return `${count++ > 0 ? ',' : ''}\n${JSON.stringify({ type: 'Feature', properties, geometry })}`;
    });
    yield utf8(lines.join(''));
  }
  yield utf8('\n]}\n');
}
