import { SECOND } from '../../../columns/time/units.js';

// The hidden Markov model of Newson and Krumm (2009). A state is a place on the roads near a fix. A step between
// two states is the less likely, the more its route is longer than the straight line between their fixes.
// Each cost is a negative log likelihood, scaled so that a metre of detour costs 1.
// The numbers were tuned on labelled routes, as docs/performance.md describes.

/** Fixes that are closer together than this say more of the receiver's noise than of the route. */
export const SPACING = 15;

/** Errors are Gaussian up to this many metres. Larger ones are far commoner than that would make them. */
const USUAL_ERROR = 12;
const ERROR_WEIGHT = 0.1;

/** Of a fix that lies so far from its state. */
export const emissionCost = (metres: number): number =>
  ERROR_WEIGHT * (metres < USUAL_ERROR ? metres * metres : USUAL_ERROR * (2 * metres - USUAL_ERROR));

/** Fixes that follow closely share much of their error, and so count for less. */
export const independenceOf = (ticks: number): number => Math.min(1, 0.3 + ticks / (40 * SECOND));

const RIGHT_ANGLE = 18;
export const U_TURN = 60;

/** Of a turn whose angle has this cosine. */
export const turnCost = (cosine: number): number => (cosine < -0.9999 ? U_TURN : RIGHT_ANGLE * (1 - cosine));

/** Noise makes a slow vehicle seem to roll back. Each metre of that costs so many. */
export const ROLLING_BACK = 3;

/** Of leaving out so many fixes as strays, where steps take this long. The more time, the likelier a real detour. */
export const strayCost = (fixes: number, ticks: number): number =>
  fixes && fixes * Math.min(2000, 250 + (8 * ticks) / SECOND);

/** Whether a step may leave out so many fixes, if it takes this long. */
export const mayLeaveOut = (fixes: number, ticks: number): boolean =>
  fixes <= 1 || (fixes === 2 && ticks <= 60 * SECOND);
export const MOST_LEFT_OUT = 2;

/** The costliest step that a vehicle is believed to make in so long. Past it, the map lacks a road or a turn. */
export const mostStepCost = (ticks: number): number => Math.min(2000, 200 + (20 * ticks) / SECOND);

/** A state that costs so much more than the best one of its fix is given up. */
export const BEAM = 250;
