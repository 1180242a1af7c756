// What a report shows, as data. Jobs build it, and `page/` draws it. All text in it is plain, and in the report's language.

import type { Language } from '../language/say.js';

export type Cell = string | number | null;

/** The colours of `page/dom.ts`, by their use. */
export type Tone = 'main' | 'second' | 'third' | 'muted' | number;

export interface Bar {
  readonly label: string;
  readonly value: number;
  readonly tone?: Tone;
}

/** Labelled bars, one below the other. */
export interface Bars {
  readonly kind: 'bars';
  readonly unit: string;
  readonly bars: Bar[];
}

/** Counts in bins of one width, side by side. */
export interface Histogram {
  readonly kind: 'histogram';
  readonly x: string;
  readonly y: string;
  readonly from: number;
  readonly width: number;
  readonly counts: number[];
}

export interface Heatmap {
  readonly kind: 'heatmap';
  readonly x: string;
  readonly y: string;
  readonly unit: string;
  readonly names: string[];
  readonly cells: [row: number, column: number, value: number][];
}

export interface Mark {
  /** Whole numbers of the map's `step`, each as its difference from the one before on that axis. */
  readonly paths: number[][];
  /** From 0 to 1. */
  readonly weight?: number;
  /** Shown when it is chosen, under the layer's `columns`. */
  readonly cells?: Cell[];
  /** Written beside it where there is room. */
  readonly label?: string;
  /** Choosing it chooses this row of the page's first table. */
  readonly row?: number;
}

export interface MapLayer {
  readonly name: string;
  readonly shape: 'point' | 'line' | 'area' | 'outline';
  readonly tone: Tone;
  readonly columns?: string[];
  readonly items: Mark[];
  /** Its marks are also the rows of a table, by which they can be chosen. */
  readonly isListed?: boolean;
  /** Its lines have arrows, and trips also a start and an end. */
  readonly direction?: 'flow' | 'trip';
}

export interface MapView {
  readonly kind: 'map';
  /** Not in longitudes and latitudes. */
  readonly planar: boolean;
  readonly step: number;
  readonly box: [minX: number, minY: number, maxX: number, maxY: number];
  /** From the bottom up. */
  readonly layers: MapLayer[];
}

export interface Row {
  readonly cells: Cell[];
  /** Shown when the row is chosen. */
  readonly detail?: Section[];
  /** The filter finds it by these too. */
  readonly keywords?: string[];
}

export interface Table {
  readonly kind: 'table';
  readonly columns: string[];
  readonly items: Row[];
  /** A few rows, with no filter. */
  readonly isPlain?: boolean;
  /** The label of a button that prints the chosen row's detail on a sheet of its own. */
  readonly printLabel?: string;
}

/** Records side by side, with what differs marked. */
export interface Comparison {
  readonly kind: 'comparison';
  readonly fields: string[];
  readonly records: { name: string; cells: string[] }[];
}

/** Hours of the day. One end is missing where a tap is. */
export type Span = [from: number | null, to: number | null];

/** Two cards' trips, a day to a row. */
export interface Timeline {
  readonly kind: 'timeline';
  readonly cards: [string, string];
  readonly items: [day: string, route: string, a: Span | null, b: Span | null][];
}

export interface Scatter {
  readonly kind: 'scatter';
  readonly x: string;
  readonly y: string;
  /** `x` is in milliseconds on the local clock. */
  readonly isTime?: boolean;
  /** These items are labelled, and joined by a line. */
  readonly marked?: [item: number, label: string][];
  readonly items: [x: number, y: number, series: string, label: string][];
}

export type View = Bars | Histogram | Heatmap | MapView | Table | Comparison | Timeline | Scatter;

export interface Section {
  readonly title: string;
  /** How to read it, and what it leaves out. */
  readonly caption?: string;
  readonly view?: View;
  /** It can share a line with another. */
  readonly isHalf?: boolean;
}

export interface Findings {
  readonly title: string;
  /** The answer, in a sentence. */
  readonly headline: string;
  readonly figures: [label: string, value: number][];
  readonly sections: Section[];
  /** What is drawn under every map, from the bottom up. */
  readonly grounds?: MapView[];
}

export interface Tiles {
  readonly url: string;
  readonly host: string;
  /** As the page's security policy names it. */
  readonly origin: string;
  readonly isOpenStreetMap: boolean;
}

export interface Page extends Findings {
  readonly language: Language;
  readonly notes: string[];
  /** Follows the headline. */
  readonly caveat?: string;
  readonly tiles?: Tiles;
  /** The command, with all its options. A page that lists other reports has links instead. */
  readonly made?: { command: string; version: string };
  readonly links?: { href: string; title: string; headline: string }[];
}
