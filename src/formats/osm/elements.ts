import type { Chunks } from '../../io/chunks.js';

export type Tags = ReadonlyMap<string, string>;

/** A reader decodes only the kind of element that is asked for. */
export interface ElementVisitor {
  node?(id: number, lon: number, lat: number): void;
  way?(id: number, tags: Tags, nodes: readonly number[]): void;
}

export type ElementReader = (name: string, chunks: Chunks, visitor: ElementVisitor) => Promise<void>;
