import { isRecord } from '../../../command/kinds.js';
import { usageError } from '../../../errors.js';
import type { ParcelsAuditOptions } from '../specs.js';

export const PARCELS_LAYER = 'parcels';

/** A layer such as protected farmland, of which only the ground matters. */
export interface Control {
  readonly name: string;
  readonly files: string[];
  readonly own: { layer?: string; likelyLayer: string; encoding?: string; crs?: string };
}

function pairsOf(flag: string, given: ParcelsAuditOptions['control'] = []): [name: string, value: string][] {
  if (isRecord(given)) return Object.entries(given);
  return [given as string | string[]].flat().map((pair) => {
    const [, name, value] = /^\s*([^=＝]*[^=＝\s])\s*[=＝]\s*(.+)$/s.exec(pair) ?? [];
    if (name === undefined)
      throw usageError(
        `${flag} ${pair}: write NAME=${flag === '--control' ? 'FILE, as in farmland=JBNT.shp' : 'VALUE, with the name of a control'}.`,
      );
    return [name, value];
  });
}

/** In the order in which they were first named. A name that comes again adds a file. */
export function controlsOf(options: ParcelsAuditOptions): Control[] {
  const controls = new Map<string, Control>();
  for (const [name, file] of pairsOf('--control', options.control)) {
    if (name === PARCELS_LAYER)
      throw usageError(`--control ${name}: that is the parcels' own name. Choose another.`);
    if (!controls.has(name)) controls.set(name, { name, files: [], own: { likelyLayer: name } });
    controls.get(name)!.files.push(file);
  }
  const settings = {
    layer: options.controlLayer,
    encoding: options.controlEncoding,
    crs: options.controlCrs,
  };
  for (const [setting, given] of Object.entries(settings)) {
    for (const [name, value] of pairsOf(`--control-${setting}`, given)) {
      const control = controls.get(name);
      if (!control) throw usageError(`--control-${setting} ${name}=${value}: no --control has that name.`);
      control.own[setting as keyof typeof settings] = value;
    }
  }
  return [...controls.values()];
}
