import { SECOND } from '../../columns/time/units.js';
import { valuesOf } from '../../command/spec.js';
import { type RoadOptions, RULE } from './specs.js';

/** Metres and microseconds. */
export interface Rule {
  readonly minDistance: number;
  readonly slack: number;
  readonly limit: number;
  readonly topSpeed: number;
}

export function parseRule(options: RoadOptions): Rule {
  const { minDistance, clockSlack, limit, margin } = valuesOf(RULE, options);
  const speed = limit / SECOND;
  return { minDistance, slack: clockSlack, limit: speed, topSpeed: speed * margin };
}
