import { seekable } from '../../io/spool.js';
import type { TableReader } from '../format.js';
import { parquetAsText } from './parquet-text.js';

export const readParquet: TableReader = async (context, file, request) => [
  await parquetAsText(context, file.name, await seekable(context, file), request.needs, {
    ...request,
    folderColumns: file.folderColumns,
  }),
];
