import { groupByKey } from '../../../columns/sort.js';
import { squaredDistance } from '../join/rule.js';
import { type Divide, extentOf, LEAF_SIZE, NODE_SIZE, type Points } from './points.js';

/** The records `order[start .. end]`: those that have joined the class, and those that wait nearest to it. */
interface Class {
  readonly start: number;
  readonly end: number;
  readonly centre: Float64Array;
  /** The sum of squared distances to the centre. */
  readonly scatter: number;
}

/** Splitting stops once it lowers the sum of squared distances by less than this share. */
const LEAST_GAIN = 0.01;
/** How much more than an equal share a class has room for. */
const ROOM = 1.5;

/** R: the side of the cube that each record has to itself, over the axes along which records differ. */
function meanSpacing(points: Points, order: Int32Array, start: number, end: number): number {
  let [logVolume, axes] = [0, 0];
  for (let axis = 0; axis < points.dimensions; axis++) {
    const extent = extentOf(points, order, start, end, axis);
    if (extent > 0) [logVolume, axes] = [logVolume + Math.log(extent), axes + 1];
  }
  return Math.exp((logVolume - Math.log(end - start)) / axes);
}

/** NSKSA: finds a node's classes from far-apart seeds, with no number of classes fixed beforehand. */
export function nsksa(points: Points): Divide {
  const { dimensions, values } = points;
  const waits = new Uint8Array(points.count);
  const squared = (point: number, to: Float64Array, other = 0): number =>
    squaredDistance(values, dimensions * point, to, dimensions * other, dimensions);

  function classOf(order: Int32Array, start: number, end: number): Class {
    const centre = new Float64Array(dimensions);
    for (let at = start; at < end; at++)
      for (let axis = 0; axis < dimensions; axis++)
        centre[axis] += values[dimensions * order[at] + axis] / (end - start);
    let scatter = 0;
    for (let at = start; at < end; at++) scatter += squared(order[at], centre);
    return { start, end, centre, scatter };
  }

  function farthest(order: Int32Array, { start, end }: Class, from: Float64Array, point = 0): number {
    let [best, most] = [order[start], -1];
    for (let at = start; at < end; at++) {
      const distance = squared(order[at], from, point);
      if (distance > most) [best, most] = [order[at], distance];
    }
    return best;
  }

  /** Two sweeps stand in for the farthest pair, which would take quadratic time. */
  function split(order: Int32Array, whole: Class, spacing: number): Class[] {
    const left = farthest(order, whole, whole.centre);
    const right = farthest(order, whole, values, left);
    let middle = whole.start;
    for (let at = whole.start; at < whole.end; at++) {
      const point = order[at];
      const toLeft = squared(point, values, left);
      const toRight = squared(point, values, right);
      waits[point] = Number(Math.min(toLeft, toRight) > spacing * spacing);
      if (toLeft > toRight) continue;
      order[at] = order[middle];
      order[middle++] = point;
    }
    return middle === whole.end
      ? []
      : [classOf(order, whole.start, middle), classOf(order, middle, whole.end)];
  }

  /** Each record's class: its own if it has joined one, and else the nearest that has room. */
  function settle(order: Int32Array, start: number, end: number, classes: Class[]): Int32Array {
    const room = classes.map(() => Math.ceil((ROOM * (end - start)) / classes.length));
    const chosen = new Int32Array(end - start).fill(-1);
    classes.forEach((own, number) => {
      for (let at = own.start; at < own.end && room[number] > 0; at++) {
        if (waits[order[at]]) continue;
        chosen[at - start] = number;
        room[number]--;
      }
    });
    for (let at = start; at < end; at++) {
      if (chosen[at - start] >= 0) continue;
      let [nearest, least] = [-1, Infinity];
      for (let number = 0; number < classes.length; number++) {
        if (room[number] === 0) continue;
        const distance = squared(order[at], classes[number].centre);
        if (distance <= least) [nearest, least] = [number, distance];
      }
      room[(chosen[at - start] = nearest)]--;
    }
    return chosen;
  }

  return (order, start, end) => {
    const spacing = meanSpacing(points, order, start, end);
    const classes = [classOf(order, start, end)];
    const most = Math.min(NODE_SIZE, Math.ceil((ROOM * (end - start)) / LEAF_SIZE));
    for (let total = classes[0].scatter; classes.length < most;) {
      const loosest = classes.reduce((a, b) => (b.scatter > a.scatter ? b : a));
      const parts = split(order, loosest, spacing);
      if (parts.length === 0) break;
      classes.splice(classes.indexOf(loosest), 1, ...parts);
      const gain = loosest.scatter - parts[0].scatter - parts[1].scatter;
      if (!(gain > LEAST_GAIN * total)) break;
      total -= gain;
    }
    if (classes.length === 1) return [(start + end) >>> 1, end];
    const grouped = groupByKey(settle(order, start, end, classes), classes.length);
    order.set(
      grouped.order.map((at) => order[start + at]),
      start,
    );
    return [...new Set(grouped.starts)].slice(1).map((at) => start + at);
  };
}
