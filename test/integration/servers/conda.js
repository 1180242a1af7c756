import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, serverCache } from './processes.js';

/** Installs a package of conda-forge, and returns its folder. */
export async function installFromConda(name, version) {
  const folder = serverCache(`${name}-${version}`);
  if (!existsSync(join(folder, 'installed'))) {
    rmSync(folder, { recursive: true, force: true });
    const flags = ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge'];
    await run(['micromamba', ...flags, `${name}=${version}`]);
    writeFileSync(join(folder, 'installed'), '');
  }
  return folder;
}

/** The oldest line of Node that is supported, and the later ones. */
export const NODES = ['20.19.6', '22.22.3', '24.16.0'];

/** Returns the folder of `node` and `npm`. */
export const installNode = async (version) => join(await installFromConda('nodejs', version), 'bin');

export const installActionlint = () => installFromConda('actionlint', '1.7');
