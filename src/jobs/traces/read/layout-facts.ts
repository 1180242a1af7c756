import { foldName } from '../../../columns/spelling.js';
import { crsOf, WGS84 } from '../../../geo/crs.js';
import { planReprojection } from '../../../geo/reprojection.js';
import type { Source } from '../../../table/plan.js';
import { LAYOUTS } from './layouts.js';

/** A layout under a header of someone's own. */
function layoutShown({ plan, sample }: Source): string | undefined {
  if (plan.shape === 'point' && LAYOUTS.roma.firstRow!.test(`1,${sample.time[0]},${sample.point[0]}`))
    return 'roma';
  const header = plan.shape === 'degrees' && !plan.dialect.byRecord ? plan.header.map(foldName) : [];
  return Object.keys(LAYOUTS).find((name) =>
    LAYOUTS[name].names?.every((pattern) => header.some((own) => pattern.test(own))),
  );
}

/** The file with its layout, and with that layout's zone and coordinate system. */
export function withLayoutFacts(source: Source): Source {
  const { plan } = source;
  const layout = plan.layout ?? layoutShown(source);
  const { zone: ownZone, crs } = LAYOUTS[layout ?? ''] ?? {};
  const zone = plan.times.zone && (ownZone ?? plan.times.zone);
  const move = plan.move ?? (crs === undefined ? undefined : planReprojection(plan.name, crsOf(crs)!, WGS84));
  return { ...source, plan: { ...plan, layout, move, times: { ...plan.times, zone } } };
}

/** Says so if a layout that was not asked for has named a system. */
export function noteLayoutSystem(sources: readonly Source[], notes: string[]): void {
  const plan = sources.find(({ plan }) => LAYOUTS[plan.layout ?? '']?.crs)?.plan;
  if (plan)
    notes.push(
      `${plan.name} has the layout ${plan.layout}, so its positions were moved from ${LAYOUTS[plan.layout!].crs}. --crs names another system.`,
    );
}
