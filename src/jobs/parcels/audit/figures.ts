import type { OutputColumn } from '../../../formats/encode/encoder.js';
import type { Field } from '../../../formats/features/layer.js';
import { MU } from '../specs.js';

// The numbers of an audit. Each is kept as a whole number of its last decimal place, so that sums are exact.

export interface Figure {
  readonly name: string;
  readonly decimals: number;
  /** Of its unit. A share has none. */
  readonly squareMetres?: number;
  readonly unit: string;
}

const UNITS = {
  m2: { name: 'area_m2', decimals: 2, squareMetres: 1, unit: 'm²' },
  mu: { name: 'area_mu', decimals: 2, squareMetres: MU, unit: 'mu' },
  ha: { name: 'area_ha', decimals: 4, squareMetres: 1e4, unit: 'ha' },
} satisfies Record<string, Figure>;

const SHARE: Figure = { name: 'patch_share', decimals: 6, unit: '' };

/** In the order of their columns. Square metres come first. */
export const figuresFor = (unit: keyof typeof UNITS): Figure[] => [
  UNITS.m2,
  SHARE,
  ...(unit === 'm2' ? [] : [UNITS[unit]]),
];

export const valueOf = ({ decimals }: Figure, whole: number): number => whole / 10 ** decimals;

export const fieldsOf = (figures: readonly Figure[]): (Field & OutputColumn)[] => [
  ...['patch', 'layer', 'class'].map((name) => ({ name, type: 'text' as const })),
  ...figures.map(({ name }) => ({ name, type: 'decimal' as const })),
];

export interface Line {
  /** 0 for the parcels, and then the controls. */
  readonly layer: number;
  /** Empty for a control, and for ground that no parcel covers. */
  readonly class: string;
  readonly figures: number[];
}

export interface AuditedPatch {
  /** In the order of the input. */
  readonly number: number;
  readonly name: string;
  /** Those of the whole patch. */
  readonly figures: number[];
  readonly lines: Line[];
  /** The square metres that parcels gave up, because another lies there too. */
  readonly overlap: number;
}
