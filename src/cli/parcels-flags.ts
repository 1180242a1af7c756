import type { Command } from 'commander';
import { inputFlags } from './flags.js';

export const FORMATS =
  'Shapefile (also zipped), GeoJSON (also by line), GeoPackage, FlatGeobuf, GeoParquet, or CSV with WKT';

export const STORE = [
  '--store <path or URL>',
  "the store's file, or a search index as http(s)://HOST:PORT/INDEX, with CITYTRACE_SEARCH_USERNAME and CITYTRACE_SEARCH_PASSWORD, or CITYTRACE_SEARCH_API_KEY",
] as const;

export const UNFINISHED = [
  '--unfinished',
  'search an index even though a load into it has not ended',
] as const;

export const DATUM_SHIFT = [
  '--datum-shift <parameters>',
  'from a local datum to WGS 84 or CGCS2000: dx,dy,dz, dx,dy,dz,rx,ry,rz,scale or none (default: the registered one)',
] as const;

export const vectorFlags = (command: Command, crs: string): Command =>
  inputFlags(command)
    .option('--layer <name>', 'which layer of a GeoPackage, or which Shapefile of a zip')
    .option('--crs <system>', crs)
    .option(...DATUM_SHIFT);

export const areaFlags = (command: Command): Command =>
  command
    .option('--area <how>', 'ellipsoid, or planar for the area on the grid (default: ellipsoid)')
    .option('--min-area <area>', 'drop smaller pieces: square metres, or such as 0.5ha or 2mu (default: 0)');
