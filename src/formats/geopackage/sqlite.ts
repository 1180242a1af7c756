import { createRequire } from 'node:module';
import type Sqlite from 'node-sqlite3-wasm';

// An import would first search all its text for the names that it exports.
const load = createRequire(import.meta.url);
export const sqlite = load('node-sqlite3-wasm') as typeof Sqlite;

export const sqlName = (name: string): string => `"${name.replaceAll('"', '""')}"`;
