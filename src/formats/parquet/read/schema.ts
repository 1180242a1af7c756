import type { SchemaElement, SchemaTree } from 'hyparquet';

/** What the values of a column mean. A `time` is on a wall clock, and a `clock` is a time of day. */
export type Kind =
  | 'text'
  | 'binary'
  | 'integer'
  | 'float'
  | 'decimal'
  | 'boolean'
  | 'date'
  | 'clock'
  | 'utcClock'
  | 'time'
  | 'instant'
  | 'uuid';

/** A column that has values of its own in the file. */
export interface Leaf {
  readonly number: number;
  readonly type: NonNullable<SchemaElement['type']>;
  /** The bytes of a value, or 0 where they differ. */
  readonly width: number;
  readonly kind: Kind;
  readonly isUnsigned: boolean;
  /** The decimal places of a decimal, or of a time's seconds. */
  readonly scale: number;
  /** The highest of each level. */
  readonly definition: number;
  readonly repetition: number;
}

/** A column, or a part of a nested one. */
export interface Column extends Pick<Leaf, 'definition' | 'repetition'> {
  readonly name: string;
  readonly isRepeated: boolean;
  readonly shape?: 'list' | 'map';
  readonly children: readonly Column[];
  /** Its own, or else those of all its children. */
  readonly leaves: readonly Leaf[];
  /** Of Parquet's own GEOMETRY and GEOGRAPHY types: the system that they state, which may be empty. */
  readonly crs?: string;
}

export const isFlat = ({ children, isRepeated }: Column): boolean => children.length === 0 && !isRepeated;

const WIDTHS = { BOOLEAN: 4, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 };
const PLACES: Record<string, number> = { MILLIS: 3, MICROS: 6, NANOS: 9 };

function meaningOf(element: SchemaElement, isFromArrow: boolean): Pick<Leaf, 'kind' | 'scale'> {
  const { type, converted_type: old = '', logical_type: logical } = element;
  const [name, oldUnit] = [logical?.type ?? old.split('_')[0], old.split('_')[1]];
  const places = PLACES[logical && 'unit' in logical ? logical.unit : oldUnit];
  const plain = (kind: Kind): Pick<Leaf, 'kind' | 'scale'> => ({ kind, scale: 0 });
  // Spark, Hive and Impala write instants so.
  if (type === 'INT96') return { kind: 'instant', scale: 9 };
  if (name === 'TIMESTAMP')
    return {
      kind: logical?.type === 'TIMESTAMP' && logical.isAdjustedToUTC ? 'instant' : 'time',
      scale: places,
    };
  // Arrow's times of day have no zone, though it has long marked them all as in UTC.
  if (name === 'TIME')
    return {
      kind: logical?.type === 'TIME' && logical.isAdjustedToUTC && !isFromArrow ? 'utcClock' : 'clock',
      scale: places,
    };
  if (name === 'DECIMAL')
    return { kind: 'decimal', scale: logical?.type === 'DECIMAL' ? logical.scale : (element.scale ?? 0) };
  if (name === 'DATE') return plain('date');
  if (name === 'UUID') return plain('uuid');
  if (name === 'FLOAT16' || type === 'FLOAT' || type === 'DOUBLE') return plain('float');
  if (type === 'BOOLEAN') return plain('boolean');
  if (type === 'INT32' || type === 'INT64') return plain('integer');
  return plain(['STRING', 'UTF8', 'ENUM', 'JSON'].includes(name) ? 'text' : 'binary');
}

export function columnsOf(root: SchemaTree, writer = ''): Column[] {
  let leafCount = 0;
  function describe(
    { element, children: trees }: SchemaTree,
    above: Pick<Leaf, 'definition' | 'repetition'>,
  ): Column {
    const { name, type, repetition_type: repeats, converted_type: old, logical_type: logical } = element;
    const levels = {
      definition: above.definition + Number(repeats === 'OPTIONAL' || repeats === 'REPEATED'),
      repetition: above.repetition + Number(repeats === 'REPEATED'),
    };
    const children = trees.map((tree) => describe(tree, levels));
    const column = { name, ...levels, isRepeated: repeats === 'REPEATED', children };
    if (children.length > 0 || !type) {
      const wraps = children.length === 1 && children[0].isRepeated ? (logical?.type ?? old ?? '') : '';
      const shape = wraps === 'LIST' ? 'list' : wraps.startsWith('MAP') ? 'map' : undefined;
      return { ...column, shape, leaves: children.flatMap(({ leaves }) => leaves) };
    }
    const leaf: Leaf = {
      number: leafCount++,
      type,
      width: type === 'FIXED_LEN_BYTE_ARRAY' ? element.type_length! : WIDTHS[type],
      isUnsigned: logical?.type === 'INTEGER' ? !logical.isSigned : old?.startsWith('UINT') === true,
      ...meaningOf(element, /arrow|parquet-cpp/i.test(writer)),
      ...levels,
    };
    const isGeometry = logical?.type === 'GEOMETRY' || logical?.type === 'GEOGRAPHY';
    return { ...column, leaves: [leaf], crs: isGeometry ? (logical.crs ?? '') : undefined };
  }
  return root.children.map((tree) => describe(tree, { definition: 0, repetition: 0 }));
}
