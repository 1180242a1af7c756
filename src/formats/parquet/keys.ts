/** Our files are marked under the first key, and note their zone, since Parquet keeps only instants. */
export const FORMAT_KEY = 'citytrace.format';
export const ZONE_KEY = 'citytrace.timezone';
