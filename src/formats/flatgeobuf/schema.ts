// What the format's schema numbers: the fields of its tables, and the types of columns.

export const MAGIC = Uint8Array.of(0x66, 0x67, 0x62, 3, 0x66, 0x67, 0x62, 0);

export const HEADER = { name: 0, type: 2, hasZ: 3, hasM: 4, columns: 7, count: 8, nodeSize: 9, crs: 10 };
export const COLUMN = { name: 0, type: 1 };
export const CRS = { org: 0, code: 1, wkt: 4 };
export const FEATURE = { geometry: 0, properties: 1 };
export const GEOMETRY = { ends: 0, xy: 1, z: 2, m: 3, type: 6, parts: 7 };

export const DEFAULT_NODE_SIZE = 16;

export const [BYTE, UBYTE, BOOL, SHORT, USHORT, INT, UINT, LONG, ULONG] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
export const [FLOAT, DOUBLE, STRING, BINARY] = [9, 10, 11, 14];
