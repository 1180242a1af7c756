import { shellWord } from '../../io/shell.js';
import { formatCount } from '../../wording.js';
import { parcelsAudit } from '../parcels/audit/audit.js';
import { parcelsClip } from '../parcels/clip/clip.js';
import { generateParcels } from '../parcels/generate/generate.js';
import type { DemoJob } from './step.js';

const SIZE = { parcels: 2500, patches: 40 };

export const parcelsSteps: DemoJob = async (path, control, report) => {
  const [parcels, patches, pieces, audit] = [
    'parcels.gpkg',
    'patches.geojson',
    'pieces.gpkg',
    'audit.xlsx',
  ].map(path);
  await generateParcels({ ...control, ...SIZE, output: parcels, patchesOutput: patches });
  const found = (
    await parcelsClip(parcels, patches, { ...control, output: pieces, ...report('parcels-clip') })
  ).summary.counts;
  await parcelsAudit(patches, { ...control, parcels, unit: 'mu', output: audit, ...report('parcels-audit') });
  return [
    {
      command: `generate parcels --parcels ${SIZE.parcels} --patches ${SIZE.patches} --patches-output ${shellWord(patches)}`,
      found: `Made up ${formatCount(SIZE.parcels)} parcels, and ${SIZE.patches} patches where something changed.`,
      files: [parcels, patches],
    },
    {
      command: `parcels clip ${shellWord(parcels)} ${shellWord(patches)}`,
      found: `Cut ${formatCount(found.pieces)} pieces, of ${formatCount(Math.round(found.area_m2))} m² in all.`,
      files: [pieces],
    },
    {
      command: `parcels audit ${shellWord(patches)} --parcels ${shellWord(parcels)} --unit mu`,
      found: `Gave the area of each of the ${SIZE.patches} patches by land class.`,
      files: [audit],
    },
  ];
};
