import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'csv-parse/sync';

const TEMP = tmpdir();
let root;

export const newFolder = () =>
  mkdtempSync(join((root ??= mkdtempSync(join(TEMP, 'citytrace-test-'))), 'case-'));

export function removeFolders() {
  if (root) rmSync(root, { recursive: true, force: true });
  root = undefined;
}

export const newPath = (name) => join(newFolder(), name);

export function fileWith(content, name = 'input.csv', folder = newFolder()) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export const readText = (path) => readFileSync(path, 'utf8');

export const readCsv = (path) => parse(readText(path), { columns: true });

/** The folder of real files, if the tests have been given one. */
export const DATA = process.env.CITYTRACE_DATA;

export const realFile = (name) => join(DATA, name);
