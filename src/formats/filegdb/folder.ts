import { basename, dirname } from 'node:path';
import type { InputFile } from '../../io/files.js';

// A File Geodatabase is a folder. It is passed on as one file, with the bytes of its catalogue and its own files as neighbours.

const CATALOGUE = 'a00000001.gdbtable';
const OWN_FILE = /^(a[\da-f]{8}\..+|gdb|timestamps|.+\.lock)$/i;

const isCatalogue = ({ name }: InputFile): boolean => basename(name).toLowerCase() === CATALOGUE;

export function withGeodatabasesJoined(files: readonly InputFile[]): InputFile[] {
  const folders = new Map(files.filter(isCatalogue).map(({ name }) => [dirname(name), [] as InputFile[]]));
  // A catalogue that is named by itself stands for nothing.
  if (files.length === 1) return [...files];
  return files.flatMap((file) => {
    const neighbours = OWN_FILE.test(basename(file.name)) ? folders.get(dirname(file.name)) : undefined;
    if (!neighbours) return [file];
    neighbours.push(file);
    return isCatalogue(file)
      ? [
          {
            ...file,
            name: dirname(file.name),
            plainName: file.name,
            inFolder: false,
            isGeodatabase: true,
            neighbours,
          },
        ]
      : [];
  });
}
