/* eslint-disable no-control-regex -- the first bytes of binary files are control characters */
import { extname } from 'node:path';
import { isBoundaryPoints } from './boundary-points/recognise.js';
import { isHiveText } from './delimited/hive.js';
import type { Format, LayerReader, Signs, TableReader } from './format.js';
import { isGeoJson, isGeoJsonLines } from './geojson/recognise.js';
import { parquetSink, textSink, xlsxSink } from './sink.js';
import { ORC_START } from './spark-table/inputs.js';

// Every file format that citytrace knows. Opening files, choosing a writer, `inspect`, the messages and the manual
// all follow from this list. A file has the first format that it fits.

const text = async (): Promise<TableReader> => (await import('./text.js')).readText;
const geoJson = async (): Promise<LayerReader> => (await import('./geojson/open.js')).readGeoJson;

const ZIP = /^PK(\x03\x04|\x05\x06)/;
const SQLITE = /^SQLite format 3\0/;
const HTML = /^[\s\xbb-\xff]*(<[?!][^>]*>\s*)*<(!doctype html|html|head|body|meta|style|table|div)[\s>]/i;
const holds =
  (member: RegExp) =>
  ({ members }: Signs): boolean =>
    members.some((name) => member.test(name));

const UNPACK = 'Unpack it first.';
const TO_PARQUET = 'Export it as Parquet or CSV.';
const TO_XLSX = 'Save it as xlsx or CSV.';
const TO_GEOPACKAGE = 'Convert it to a GeoPackage, as with ogr2ogr OUT.gpkg FILE.';

export const CSV: Format = {
  name: 'CSV',
  extensions: ['.csv', '.txt', '.tr', ''],
  isText: true,
  table: text,
  writeTable: textSink('csv'),
  writeLayer: async () => (await import('./features/wkt-sinks.js')).wktCsvSink,
};

export const FORMATS: readonly Format[] = [
  {
    name: 'gzip',
    extensions: ['.gz'],
    magic: /^\x1f\x8b/,
    expand: async () => (await import('../io/archives/deflate.js')).inflate,
  },
  {
    name: 'deflate',
    extensions: ['.deflate'],
    magic: /^x[\x9c\xda]/,
    recognises: ({ start }) => /[\0\x03-\x08]/.test(start.slice(0, 1024)),
    expand: async () => (await import('../io/archives/deflate.js')).inflate,
  },
  {
    name: 'bzip2',
    extensions: ['.bz2'],
    magic: /^BZh[1-9](1AY|\x17rE|$)/,
    expand: async () => (await import('../io/archives/bzip2.js')).bunzip2,
  },
  {
    name: 'zstd',
    extensions: ['.zst'],
    // pzstd begins with a frame that is to be skipped.
    magic: /^(\x28\xb5\x2f\xfd|[P-_]\*M\x18)/,
    expand: async () => (await import('../io/archives/zstd.js')).unzstd,
  },
  {
    name: 'Parquet',
    extensions: ['.parquet'],
    magic: /^PAR1[\0-\x08\x0e-\x1f]/,
    table: async () => (await import('./parquet/read/table.js')).readParquet,
    layer: async () => (await import('./geoparquet/read.js')).readGeoParquet,
    writeTable: parquetSink,
    writeLayer: async () => (await import('./geoparquet/write.js')).geoParquetSink,
  },
  {
    name: 'GeoParquet',
    extensions: ['.geoparquet'],
    magic: /^PAR1[\0-\x08\x0e-\x1f]/,
    layer: async () => (await import('./geoparquet/read.js')).readGeoParquet,
    writeLayer: async () => (await import('./geoparquet/write.js')).geoParquetSink,
  },
  {
    name: 'xlsx',
    extensions: ['.xlsx', '.xlsm'],
    magic: ZIP,
    recognises: holds(/^xl\/workbook\.xml$/i),
    isWorkbook: true,
    table: async () => (await import('./xlsx/read.js')).readXlsx,
    writeTable: xlsxSink,
    writeLayer: async () => (await import('./features/wkt-sinks.js')).wktWorkbookSink,
  },
  {
    name: 'xls',
    extensions: ['.xls'],
    magic: /^\xd0\xcf\x11\xe0/,
    isWorkbook: true,
    table: async () => (await import('./xls/read.js')).readXls,
  },
  {
    name: 'HTML',
    extensions: ['.html', '.htm'],
    recognises: ({ start }) => HTML.test(start.slice(0, 4096).replaceAll('\0', '')),
    isWorkbook: true,
    table: async () => (await import('./html/read.js')).readHtml,
  },
  {
    name: 'GeoPackage',
    extensions: ['.gpkg'],
    magic: SQLITE,
    recognises: ({ name, start }) => /^[^]{68}GP|gpkg_contents/.test(start) || /\.gpkg$/i.test(name),
    layer: async () => (await import('./geopackage/read.js')).readGeoPackage,
    writeLayer: async () => (await import('./geopackage/write.js')).geoPackageSink,
  },
  {
    name: 'Shapefile',
    extensions: ['.shp'],
    magic: /^\0\0'\n/,
    parts: ['.shx', '.dbf', '.prj', '.cpg', '.sbn', '.sbx', '.qix', '.qml', '.atx', '.shp.xml', '.csvt'],
    layer: async () => (await import('./shapefile/read.js')).readShapefile,
    writeLayer: async () => (await import('./shapefile/write.js')).shapefileSink,
  },
  {
    name: 'FlatGeobuf',
    extensions: ['.fgb'],
    magic: /^fgb\x03/,
    layer: async () => (await import('./flatgeobuf/read.js')).readFlatGeobuf,
    writeLayer: async () => (await import('./flatgeobuf/write.js')).flatGeobufSink,
  },
  {
    name: 'File Geodatabase',
    extensions: ['.gdb', '.gdbtable'],
    recognises: ({ name }) => /\.gdbtable$|\.gdb[\\/](a\w{8}\.\w+|gdb)$/i.test(name),
    layer: async () => (await import('./filegdb/read.js')).readFileGdb,
  },
  {
    name: 'OpenStreetMap PBF',
    extensions: ['.osm.pbf'],
    magic: /^\0\0\0[^]\n\tOSMHeader/,
    layer: async () => (await import('./osm/read.js')).roadsReader((await import('./osm/pbf.js')).readOsmPbf),
  },
  {
    name: 'OpenStreetMap XML',
    extensions: ['.osm'],
    magic: /^[^<]{0,8}(<[?!][^>]*>\s*){0,8}<osm[\s>]/,
    layer: async () => (await import('./osm/read.js')).roadsReader((await import('./osm/xml.js')).readOsmXml),
  },

  { name: 'xlsb', extensions: ['.xlsb'], recognises: holds(/^xl\/workbook\.bin$/i), remedy: TO_XLSX },
  {
    name: 'OpenDocument',
    extensions: ['.ods'],
    recognises: holds(/^META-INF\/manifest\.xml$/),
    remedy: TO_XLSX,
  },
  {
    name: 'Word',
    extensions: ['.docx'],
    recognises: holds(/^word\/document\.xml$/),
    remedy: 'Copy its table to a spreadsheet, and save that as xlsx or CSV.',
  },
  {
    name: 'KML',
    extensions: ['.kml', '.kmz'],
    recognises: (signs) => /^[^<]{0,4}<[^]{0,500}<kml[\s>]/.test(signs.start) || holds(/^doc\.kml$/)(signs),
    remedy: TO_GEOPACKAGE,
  },
  {
    name: 'zip',
    extensions: ['.zip'],
    magic: ZIP,
    isArchive: true,
    writeLayer: async () => (await import('./shapefile/write.js')).zippedShapefileSink,
  },
  {
    name: 'Excel 2 to 4',
    extensions: [],
    magic: /^\t[\0\x02\x04\x08][\x04\x06\x08\x10]\0[^]{2}\x10\0/,
    remedy: TO_XLSX,
  },
  {
    name: 'XML Spreadsheet 2003',
    extensions: [],
    magic: /^[^<]{0,16}(<[?!][^>]*>\s*){0,4}<(ss:)?Workbook\s/,
    remedy: TO_XLSX,
  },
  { name: 'MHTML', extensions: ['.mht'], magic: /^[^\n]{0,4}MIME-Version: /i, remedy: TO_XLSX },
  {
    name: 'ORC',
    extensions: ['.orc'],
    magic: ORC_START,
    remedy: 'Add --engine spark, or export it as Parquet.',
  },
  { name: 'Avro', extensions: ['.avro'], magic: /^Obj\x01[^]{0,1000}avro\./, remedy: TO_PARQUET },
  {
    name: 'Arrow or Feather',
    extensions: ['.arrow', '.arrows', '.feather'],
    magic: /^(ARROW1\0|FEA1\0|\xff{4}[^]{2}\0\0)/,
    remedy: TO_PARQUET,
  },
  { name: 'Hadoop SequenceFile', extensions: ['.seq'], magic: /^SEQ[\x04-\x06]/, remedy: TO_PARQUET },
  { name: 'Hive RCFile', extensions: ['.rc'], magic: /^RCF\x01[\0\x01]/, remedy: TO_PARQUET },
  { name: 'HDF5', extensions: ['.h5'], magic: /^\x89HDF\r\n/, remedy: TO_PARQUET },
  { name: 'DuckDB', extensions: ['.duckdb'], magic: /^[^]{8}DUCK[^]\0/, remedy: TO_PARQUET },
  {
    name: 'SQLite',
    extensions: ['.sqlite'],
    magic: SQLITE,
    remedy: 'It is no GeoPackage: export the table as CSV, as with sqlite3 -csv -header.',
  },
  {
    name: 'Access',
    extensions: ['.mdb', '.accdb'],
    magic: /^\0\x01\0\0Standard (Jet|ACE) DB/,
    remedy: 'Export the table as xlsx or CSV.',
  },
  { name: 'PDF', extensions: ['.pdf'], magic: /^%PDF-\d/, remedy: 'Ask for its table as CSV or xlsx.' },
  {
    name: 'parcel store',
    extensions: [],
    magic: /^citytrace store/,
    remedy: 'Name it with --store.',
  },
  { name: 'tar', extensions: ['.tar', '.tgz'], magic: /^[^]{257}ustar(\0| {2}\0)/, remedy: UNPACK },
  { name: '7z', extensions: ['.7z'], magic: /^7z\xbc\xaf/, remedy: UNPACK },
  { name: 'rar', extensions: ['.rar'], magic: /^Rar!\x1a/, remedy: UNPACK },
  { name: 'xz', extensions: ['.xz'], magic: /^\xfd7zXZ/, remedy: 'Unpack it, or pipe it in with xzcat.' },
  {
    name: 'lz4',
    extensions: ['.lz4'],
    magic: /^(\x04"M|\x02!L)\x18/,
    remedy: 'Unpack it, or pipe it in with lz4cat or hdfs dfs -text.',
  },
  {
    name: 'Snappy',
    extensions: ['.snappy', '.sz'],
    magic: /^(\xff\x06\0\0sNaPpY|\x82SNAPPY)/,
    remedy: 'Unpack it, or pipe it in with hdfs dfs -text.',
  },
  { name: 'LZO', extensions: ['.lzo'], magic: /^\x89LZO/, remedy: 'Unpack it, or pipe it in with lzop -dc.' },

  {
    name: 'GeoJSON Lines',
    extensions: ['.geojsonl', '.geojsons', '.geojsonseq'],
    recognises: isGeoJsonLines,
    isText: true,
    layer: geoJson,
    writeLayer: async () => (await import('./geojson/write.js')).geoJsonLinesSink,
  },
  {
    name: 'GeoJSON',
    extensions: ['.geojson'],
    recognises: isGeoJson,
    isText: true,
    layer: geoJson,
    writeLayer: async () => (await import('./geojson/write.js')).geoJsonSink,
  },
  {
    name: 'JSON',
    extensions: ['.json'],
    isText: true,
    table: text,
    writeLayer: async () => (await import('./geojson/write.js')).geoJsonSink,
  },
  {
    name: 'JSON Lines',
    extensions: ['.jsonl', '.ndjson'],
    isText: true,
    table: text,
    writeTable: textSink('jsonl'),
    writeLayer: async () => (await import('./geojson/write.js')).geoJsonLinesSink,
  },
  {
    name: 'Hive text',
    extensions: [],
    recognises: ({ start }) => isHiveText(start),
    isText: true,
    table: text,
  },
  {
    name: 'TSV',
    extensions: ['.tsv'],
    isText: true,
    table: text,
    writeTable: textSink('tsv'),
    writeLayer: () => Promise.resolve(textSink('tsv')),
  },
  CSV,
  // After CSV, which a .txt file is unless its contents say otherwise.
  {
    name: 'boundary points',
    extensions: ['.txt'],
    recognises: isBoundaryPoints,
    isText: true,
    layer: async () => (await import('./boundary-points/read.js')).readBoundaryPoints,
    writeLayer: async () => (await import('./boundary-points/write.js')).boundaryPointsSink,
  },
];

/** A table of Spark's catalogue, or a set of ORC files, which no single file shows. */
export const SPARK_TABLE: Format = {
  name: 'Spark table',
  extensions: [],
  table: async () => (await import('./spark-table/read.js')).readSparkTable,
  layer: async () => (await import('./spark-table/read.js')).readSparkLayer,
};

/** The formats whose extension a name has. */
export const formatsNamed = (name: string): Format[] =>
  FORMATS.filter(({ extensions }) => extensions.includes(extname(name).toLowerCase()));

export const formatNamed = (name: string): Format | undefined => formatsNamed(name).at(0);

/** The name that a compressed file would have once unpacked. */
export const unpackedName = (name: string): string =>
  formatNamed(name)?.expand ? name.slice(0, -extname(name).length) : name;

/** The format that a file's contents show, if any. */
export const formatShown = (signs: Signs): Format | undefined =>
  FORMATS.find(
    ({ magic, recognises }) =>
      (magic ?? recognises) && (magic?.test(signs.start) ?? true) && (recognises?.(signs) ?? true),
  );

export const isZip = (start: string): boolean => ZIP.test(start);

/** The format of which a file with this name is a part. */
export const ownerOfPart = (name: string): Format | undefined =>
  FORMATS.find(({ parts }) => parts?.some((part) => name.toLowerCase().endsWith(part)));

/** The name is that of a workbook or an archive, whose rows cannot be followed line by line. */
export function isContainerName(name: string): boolean {
  const format = formatNamed(name);
  return (format?.isWorkbook ?? format?.isArchive) === true;
}

/** The usual extensions of some formats, for a message. */
export const extensionsOf = (isMeant: (format: Format) => unknown): string[] =>
  FORMATS.filter(isMeant).map(({ extensions }) => extensions[0]);
