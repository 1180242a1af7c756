import { existsSync, readFileSync } from 'node:fs';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf } from '../../geo/crs.js';
import type { InputFile } from '../../io/files.js';
import { isRemote } from '../../io/remote.js';
import { seekable } from '../../io/spool.js';
import type { OpenContext } from '../context.js';
import { findFiles } from '../find-files.js';

const SIDECARS = ['shx', 'dbf', 'prj', 'cpg', 'csvt'];

/** The paths of the files that belong with this one, by extension. They count as inputs. */
export async function sidecarsOf(
  context: OpenContext,
  { name, size, neighbours }: InputFile,
): Promise<Record<string, string | undefined>> {
  const stem = name.replace(/\.\w+$/, '');
  if (neighbours) {
    const paths: Record<string, string> = {};
    for (const extension of SIDECARS) {
      const part = neighbours.find((one) => one.name.toLowerCase() === `${stem}.${extension}`.toLowerCase());
      if (part) paths[extension] = await seekable(context, part);
    }
    return paths;
  }
  if (size === undefined || isRemote(name)) return {};
  const found = SIDECARS.flatMap((extension) => {
    const path = [extension, extension.toUpperCase()].map((spelt) => `${stem}.${spelt}`).find(existsSync);
    return path === undefined ? [] : [[extension, path] as const];
  });
  await context.claimInputs(await findFiles(found.map(([, path]) => path)));
  return Object.fromEntries(found);
}

export const crsBeside = ({ prj }: Record<string, string | undefined>): Crs | undefined =>
  prj === undefined ? undefined : crsOf(readFileSync(prj, 'utf8'));
