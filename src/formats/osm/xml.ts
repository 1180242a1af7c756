import { toUtf8 } from '../../io/streams.js';
import { readXml } from '../xml.js';
import type { ElementReader } from './elements.js';

export const readOsmXml: ElementReader = async (name, chunks, visitor) => {
  let way: { id: number; tags: Map<string, string>; nodes: number[] } | undefined;
  const steps = readXml(name, toUtf8(name, chunks, 'utf-8'), {
    open(tag, { id, lon, lat, ref, k, v, action, visible }) {
      // An editor's file still holds what was deleted in it.
      if (action === 'delete' || visible === 'false') return;
      if (tag === 'node') visitor.node?.(Number(id), Number(lon), Number(lat));
      else if (tag === 'way') way = { id: Number(id), tags: new Map(), nodes: [] };
      else if (tag === 'tag') way?.tags.set(k, v);
      else if (tag === 'nd' && way) {
        way.nodes.push(Number(ref));
        // Overpass can give a way's positions in place of its nodes.
        if (lon !== undefined) visitor.node?.(Number(ref), Number(lon), Number(lat));
      }
    },
    close(tag) {
      if (tag !== 'way' || !way) return;
      visitor.way?.(way.id, way.tags, way.nodes);
      way = undefined;
    },
  });
  for await (const _ of steps);
};
