// A record is some numbers side by side in bytes. Its fields are declared once, in order, and its size,
// their offsets and the functions that read and write them follow.

/** `at` is where the record begins. */
export interface Field {
  readonly offset: number;
  readonly bytes: number;
  get(view: DataView, at: number): number;
  set(view: DataView, at: number, value: number): void;
}

// Each kind has functions of its own, so that each calls one method of DataView and can be inlined.
const KINDS = {
  uint8: (offset: number): Field => ({
    offset,
    bytes: 1,
    get: (view, at) => view.getUint8(at + offset),
    set: (view, at, value) => view.setUint8(at + offset, value),
  }),
  uint16: (offset: number): Field => ({
    offset,
    bytes: 2,
    get: (view, at) => view.getUint16(at + offset, true),
    set: (view, at, value) => view.setUint16(at + offset, value, true),
  }),
  int32: (offset: number): Field => ({
    offset,
    bytes: 4,
    get: (view, at) => view.getInt32(at + offset, true),
    set: (view, at, value) => view.setInt32(at + offset, value, true),
  }),
  float32: (offset: number): Field => ({
    offset,
    bytes: 4,
    get: (view, at) => view.getFloat32(at + offset, true),
    set: (view, at, value) => view.setFloat32(at + offset, value, true),
  }),
  float64: (offset: number): Field => ({
    offset,
    bytes: 8,
    get: (view, at) => view.getFloat64(at + offset, true),
    set: (view, at, value) => view.setFloat64(at + offset, value, true),
  }),
  absent: (offset: number): Field => ({ offset, bytes: 0, get: () => NaN, set: () => {} }),
};

type Kind = keyof typeof KINDS | false;

export type RecordLayout<Name extends string = never> = Readonly<Record<Name, Field>> & {
  readonly bytes: number;
  /** In the order in which they lie. */
  readonly fields: readonly (readonly [name: string, field: Field])[];
};

/** A loop that has inlined a field's functions is compiled again, without them, if it meets new ones. */
const known = new Map<string, Field>();

/** A field whose kind is `false` is absent: it takes no room, and reads as NaN. */
export function record<Name extends string>(kinds: Record<Name, Kind>): RecordLayout<Name> {
  let bytes = 0;
  const fields = Object.entries<Kind>(kinds).map(([name, kind]) => {
    const key = `${kind} at ${bytes}`;
    const field = known.get(key) ?? KINDS[kind || 'absent'](bytes);
    known.set(key, field);
    bytes += field.bytes;
    return [name, field] as const;
  });
  return { ...(Object.fromEntries(fields) as Record<Name, Field>), bytes, fields };
}

/**
 * The same for records of one kind of number that lie end to end in an array: the place of each field in a
 * record, and how many places a record takes.
 */
export function tuple<Name extends string>(...names: Name[]): Readonly<Record<Name | 'width', number>> {
  const places = [...names, 'width'].map((name, place) => [name, place]);
  return Object.fromEntries(places) as Record<Name | 'width', number>;
}
