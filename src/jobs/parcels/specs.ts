import { UNSIGNED_NUMBER } from '../../columns/spelling.js';
import * as kinds from '../../command/kinds.js';
import * as shared from '../../command/shared.js';
import { group, option, type OptionsOf, spec } from '../../command/spec.js';
import * as type from '../../command/types.js';
import { usageError } from '../../errors.js';

/** The deepest code of the quadtree. */
export const MAX_LEVEL = 40;

/** In square metres. */
export const MU = 1e4 / 15;
const AREA_UNITS: Record<string, number> = { '': 1, m2: 1, ha: 1e4, km2: 1e6, mu: MU, 亩: MU };
const AREA_TEXT = new RegExp(String.raw`^\s*(${UNSIGNED_NUMBER})\s*(\S*)\s*$`);

/** In square metres. */
const AREA: type.OptionType<string | number, number> = {
  kind: kinds.stringOrNumber,
  placeholder: 'area',
  parse(flag, given) {
    const [, number, unit] = AREA_TEXT.exec(String(given).normalize('NFKC').toLowerCase()) ?? [];
    if (Object.hasOwn(AREA_UNITS, unit)) return Number(number) * AREA_UNITS[unit];
    throw usageError(`${flag} ${given}: give square metres, or an area such as 0.5ha or 2mu.`);
  },
};

const { SYSTEM } = shared;
const BOX = type.numbers('minX,minY,maxX,maxY');

const FORMATS =
  'Files: Shapefile or File Geodatabase (also zipped), boundary points, GeoJSON (also by line), GeoPackage,\nFlatGeobuf, GeoParquet, or CSV with WKT.';

const ANY_STORE = option(
  type.FILE,
  "the store's file, or a search index as http(s)://HOST:PORT/INDEX, with CITYTRACE_SEARCH_USERNAME and CITYTRACE_SEARCH_PASSWORD, or CITYTRACE_SEARCH_API_KEY",
  { placeholder: 'path or URL' },
);
export const STORE = option(ANY_STORE, ANY_STORE.help, { required: 'Name the store with --store PATH.' });

const SEARCH = {
  store: ANY_STORE,
  ...shared.TLS,
  unfinished: option(type.SWITCH, 'search an index even though a load into it has not ended'),
};

const LAYERS = group('Input', {
  ...shared.INPUT,
  ...shared.LAYER,
  crs: option(SYSTEM, "the parcels' coordinate system, such as EPSG:4549 or gcj02, if they name none"),
  datumShift: shared.DATUM_SHIFT,
});

/** What lays patches over parcels. */
const OVERLAY = group('Input', {
  ...LAYERS,
  patchCrs: option(SYSTEM, "the patches' coordinate system, if they name none"),
  patchLayer: option(type.text('name'), "the patches' layer"),
  patchEncoding: option(type.ENCODING, "the patches' encoding, if it is not that of --encoding"),
});

/** A program may also give an object. */
const byName = (value: string): type.OptionType<string | readonly string[] | Record<string, string>> => ({
  ...type.repeated(`name=${value}`, kinds.string),
  kind: kinds.either(kinds.string, kinds.arrayOf(kinds.string), kinds.recordOf(kinds.string)),
});

export const AREAS = {
  area: option(type.choice('how', ['ellipsoid', 'planar']), 'what areas are measured on', {
    implied: 'ellipsoid',
  }),
  minArea: option(AREA, 'drop smaller pieces: square metres, or such as 0.5ha or 2mu', { implied: 0 }),
};

const reasons = {
  missing_id: 'No id',
  duplicate_id: 'A later feature has its id',
  cannot_clip: 'It could not be cut reliably',
} as const;

export const PARCELS_LOAD = spec({
  name: 'parcels load',
  summary: 'put parcels in a store',
  about: `Build a store of parcels, or add to one. A load into a file is all or nothing; one into an index can be run again.

${FORMATS}`,
  arguments: [shared.FILES],
  options: {
    ...shared.RESOURCES,
    ...shared.SUMMARY,
    ...shared.REJECTS,
    temp: shared.RESOURCES.temp,
    ...LAYERS,
    ...group('Store', {
      store: STORE,
      ...shared.TLS,
      id: option(
        type.text('column'),
        'a feature replaces the stored one of its id; the store remembers the column',
      ),
      replace: option(type.SWITCH, 'replace it even if it lies elsewhere'),
      level: option(type.count(1, MAX_LEVEL), 'how many times the map is cut in four to make the cells', {
        defaultText: 'the finest at which most features fit one cell',
      }),
      extent: option(BOX, 'the root cell', { defaultText: 'the world, or all of a projected system' }),
    }),
  },
  reasons,
  memory: 'about the size of the store, spilled to disk past --memory',
  examples: ['parcels.shp --store city.parcels --id BSM'],
});

export const PARCELS_QUERY = spec({
  name: 'parcels query',
  summary: 'find parcels by place or attribute',
  about: 'Find the features of a store that meet all the conditions, by their true geometry.',
  options: {
    ...shared.RUN,
    ...group('Output', {
      ...shared.FEATURES_OUTPUT,
      ...shared.toCrs("the store's"),
      dropZ: option(type.SWITCH, 'leave Z values out'),
      dropM: option(type.SWITCH, 'leave M values out, which GeoJSON and GeoParquet cannot hold'),
    }),
    ...group('Input', {
      ...LAYERS,
      crs: option(SYSTEM, 'the system of --bbox, --point and --intersects', {
        defaultText: "the store's, or the file's own",
      }),
    }),
    ...group('Conditions', {
      ...SEARCH,
      store: STORE,
      bbox: option(BOX, 'meets this box'),
      point: option(type.numbers('x,y'), 'holds this point, or has it on its border'),
      intersects: option(type.TABLES, 'meets a feature of this file'),
      code: option(type.text('prefix'), 'is filed under this cell, a cell inside it, or a cell around it'),
      where: option(
        type.repeated('column=value', kinds.string),
        'has this value, a prefix such as 01*, or one in a range such as 100..200; or write column>=value; repeatable',
      ),
    }),
  },
  otherColumns: 'the attributes, codes and geometry',
  reasons,
  memory: 'the features of --intersects',
  examples: ['--store city.parcels --bbox 118.79,32.04,118.81,32.06 --where class=水田 -o fields.gpkg'],
});

export const PARCELS_CLIP = spec({
  name: 'parcels clip',
  summary: 'cut parcels by monitoring patches',
  about: `Give one feature for each parcel and patch that share an area.

${FORMATS}`,
  arguments: [
    { name: '[parcels]', help: 'a file, a folder or a glob' },
    { name: '[patches]', help: 'the same' },
  ],
  usage: {
    text: '[options] PARCELS PATCHES, or --store STORE PATCHES',
    arrange: ([first, second], { store }) =>
      second === undefined && store !== undefined ? [undefined, first] : [first, second],
  },
  options: {
    ...shared.RUN,
    ...shared.FEATURES_OUTPUT,
    ...shared.toCrs("the parcels'"),
    ...shared.REPORT,
    ...OVERLAY,
    ...group('Answer', {
      ...SEARCH,
      erase: option(type.SWITCH, 'give what remains of each parcel'),
      totals: option(
        { ...type.repeated('columns', kinds.string), hasCommas: true },
        'give the table COLUMNS,pieces,area_m2, with ground under several patches counted once',
      ),
      ...AREAS,
    }),
  },
  otherColumns: "the parcel's, the patch's with patch_ in front, area_m2, parcel_share and geometry",
  reasons,
  memory: 'the patches, and nothing for each parcel',
  examples: [
    'parcels.shp patches.geojson -o pieces.gpkg',
    '--store city.parcels patches.geojson --totals class',
  ],
});

export const PARCELS_AUDIT = spec({
  name: 'parcels audit',
  summary: 'area by patch and land class',
  about: `Give the area of each patch in each land class, and under each control layer. A patch's rows of parcels add
up to its area exactly. A workbook also has a row a patch, and totals; a geographic file has the pieces.

${FORMATS}`,
  arguments: [{ name: '<patches...>', help: shared.FILES.help }],
  options: {
    ...shared.RUN,
    ...shared.POSITIONS_OUTPUT,
    ...shared.toCrs("the parcels'"),
    ...shared.REPORT,
    ...group('Output', {}),
    ...OVERLAY,
    ...group('Input', {
      controlCrs: option(byName('system'), "a control's coordinate system, if it names none"),
      controlLayer: option(byName('layer'), "a control's layer", {
        defaultText: 'the only one, or that of its name',
      }),
      controlEncoding: option(byName('encoding'), "a control's encoding, if it is not that of --encoding"),
    }),
    ...group('Audit', {
      parcels: option(type.TABLES, 'the parcels; repeatable'),
      store: ANY_STORE,
      control: option(
        byName('file'),
        'a layer such as protected farmland, whose ground gets a row; repeatable',
      ),
      id: option(type.text('column'), 'what the patches are called by', { defaultText: 'JCBH' }),
      class: option(type.text('column'), "the parcels' land class", { defaultText: 'DLMC, or else DLBM' }),
      unit: option(type.choice('unit', ['m2', 'mu', 'ha']), 'add a column of areas in this unit', {
        implied: 'm2',
      }),
      officialArea: option(
        type.text('column'),
        "share out each parcel's recorded square metres, such as TBMJ",
      ),
      deduct: option(type.text('column'), 'move this share of each piece to field ridges, such as KCXS'),
      area: AREAS.area,
    }),
    ...group('Services', { ...shared.TLS, unfinished: SEARCH.unfinished }),
  },
  otherColumns: 'patch,layer,class,area_m2,patch_share, and with --unit area_mu or area_ha',
  reasons,
  memory: 'the patches and their rows; the features near them are spilled to disk past --memory',
  examples: [
    'patches.shp --parcels survey.gdb --layer DLTB --control farmland=JBNT.shp --unit mu --lang zh -o audit.xlsx',
    'plots.txt --store city.parcels --official-area TBMJ --deduct KCXS',
  ],
});

export const PARCELS_WATCH = spec({
  name: 'parcels watch',
  summary: 'clip a store by a live stream of patches',
  about: `Follow a stream of GeoJSON patches, one a line or a record, and write each piece that they cut from
the store as a line of GeoJSON.`,
  arguments: [{ name: '[patches]', help: 'a file, or - for standard input', default: '-' }],
  options: {
    ...group('Output', {
      output: option(shared.DESTINATION, 'append to this .geojsonl file', {
        short: 'o',
        defaultText: 'standard output',
      }),
      resultsTopic: option(type.text('name'), 'send pieces to this topic, in place of standard output'),
      ...shared.LIVE,
    }),
    ...group('Services', {
      ...shared.KAFKA,
      topic: option(type.text('name'), 'the topic of patches', { default: 'patches' }),
      group: option(type.text('name'), 'watchers of one group share the partitions', {
        default: 'citytrace',
      }),
      redis: option(
        type.text('url'),
        'keep the checkpoint of -o here, and not beside it; a password comes from CITYTRACE_REDIS_PASSWORD',
      ),
      redisPrefix: option(type.text('text'), 'what its key begins with', { implied: 'citytrace' }),
    }),
    ...shared.WATCH,
    ...group('Answer', {
      store: STORE,
      ...AREAS,
      crs: option(SYSTEM, "the store's coordinate system, if it has none"),
      patchCrs: option(SYSTEM, "the patches' coordinate system", {
        defaultText: 'their crs member, or WGS 84',
      }),
      datumShift: shared.DATUM_SHIFT,
      encoding: shared.INPUT.encoding,
    }),
  },
  otherColumns: "the parcel's, the patch's with patch_ in front, area_m2 and parcel_share",
  reasons,
  memory: 'one batch of patches, and its pieces',
  examples: [
    '--store city.parcels < patches.geojsonl',
    '--store http://localhost:9200/parcels --kafka localhost:9092 -o pieces.geojsonl',
  ],
});

export const GENERATE_PARCELS = spec({
  name: 'generate parcels',
  summary: 'land parcels and patches',
  about: 'Make up parcels that cover a town with no gap and no overlap, and monitoring patches over them.',
  options: {
    ...shared.FEATURES_OUTPUT,
    ...shared.SUMMARY,
    ...group('Parcels', {
      parcels: option(type.count(1, 1e8), 'how many parcels', { default: 10_000 }),
      patches: option(type.count(0), 'how many patches', { defaultText: 'one for every 20 parcels' }),
      patchesOutput: option(type.OUTPUT_FILE, 'where the patches go'),
      traced: option(type.SHARE, 'the share of patches that follow the borders of parcels', { default: 0 }),
      crs: option(SYSTEM, 'the coordinate system, such as EPSG:4549', { defaultText: 'EPSG:4326' }),
      seed: shared.SEED,
    }),
  },
  otherColumns: 'id,class,geometry. The patches have id,change,geometry',
  memory: 'none to speak of',
  examples: ['--parcels 100000 -o parcels.fgb --patches-output patches.geojson'],
});

export type SearchOptions = OptionsOf<typeof SEARCH>;
export type AreaOptions = OptionsOf<typeof AREAS>;
export type OverlayOptions = OptionsOf<typeof OVERLAY> & SearchOptions & AreaOptions;
export interface ParcelsAuditOptions extends OptionsOf<typeof PARCELS_AUDIT.options> {}
export interface ParcelsLoadOptions extends OptionsOf<typeof PARCELS_LOAD.options> {}
export interface ParcelsQueryOptions extends OptionsOf<typeof PARCELS_QUERY.options> {}
export interface ParcelsClipOptions extends OptionsOf<typeof PARCELS_CLIP.options> {}
export interface ParcelsWatchOptions extends OptionsOf<typeof PARCELS_WATCH.options> {}
export interface GenerateParcelsOptions extends OptionsOf<typeof GENERATE_PARCELS.options> {}
