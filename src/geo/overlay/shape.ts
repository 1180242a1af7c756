import { orient2d } from 'robust-predicates';
import { type Box, boxOf, type Path } from '../geometry.js';

/** Positive if `c` is left of the line from `a` to `b`, and 0 if on it. The sign is exact. */
export const side = (ax: number, ay: number, bx: number, by: number, cx: number, cy: number): number =>
  -orient2d(ax, ay, bx, by, cx, cy);

/** The same, for a vertex of `q` and an edge of `p`. A call that is not inlined allocates each coordinate that it passes. */
export const sideOfEdge = (p: Path, edge: number, q: Path, vertex: number): number =>
  side(p[edge], p[edge + 1], p[edge + 2], p[edge + 3], q[vertex], q[vertex + 1]);

export const onOneSide = (a: number, b: number): boolean => (a > 0 && b > 0) || (a < 0 && b < 0);

const FAN_OUT = 8;

/** The box that is being searched for. As arguments of a recursive call, its numbers would each be allocated. */
const sought = new Float64Array(4);

function boxesOfEdges(xy: Path): number[] {
  const boxes: number[] = [];
  for (let start = 0; start < xy.length - 2; start += 2 * FAN_OUT) {
    let minX = xy[start];
    let minY = xy[start + 1];
    let maxX = minX;
    let maxY = minY;
    for (let at = Math.min(start + 2 * FAN_OUT, xy.length - 2); at > start; at -= 2) {
      if (xy[at] < minX) minX = xy[at];
      else if (xy[at] > maxX) maxX = xy[at];
      if (xy[at + 1] < minY) minY = xy[at + 1];
      else if (xy[at + 1] > maxY) maxY = xy[at + 1];
    }
    boxes.push(minX, minY, maxX, maxY);
  }
  return boxes;
}

function boxesOfBoxes(below: number[]): number[] {
  const boxes: number[] = [];
  for (let at = 0; at < below.length; at += 4) {
    if (at % (4 * FAN_OUT) === 0) boxes.push(Infinity, Infinity, -Infinity, -Infinity);
    const box = boxes.length - 4;
    boxes[box] = Math.min(boxes[box], below[at]);
    boxes[box + 1] = Math.min(boxes[box + 1], below[at + 1]);
    boxes[box + 2] = Math.max(boxes[box + 2], below[at + 2]);
    boxes[box + 3] = Math.max(boxes[box + 3], below[at + 3]);
  }
  return boxes;
}

function treeOver(xy: Path): number[][] {
  const levels = [boxesOfEdges(xy)];
  while (levels[levels.length - 1].length > 4 * FAN_OUT) levels.push(boxesOfBoxes(levels[levels.length - 1]));
  return levels;
}

/**
 * Paths of two positions or more, with a tree of boxes over their edges. Edges that follow each other lie
 * together, so nothing has to be sorted. An edge is known by where its first vertex is in `xy`.
 */
export class Shape {
  readonly paths: Path[];
  readonly xy: Path;
  /** Where each path begins in `xy`, and where the last one ends. */
  readonly starts = [0];
  readonly box: Box;
  private readonly pathOfVertex?: Int32Array;
  private levels?: number[][];

  constructor(readonly parts: Path[][]) {
    const paths = (this.paths = parts.length === 1 ? parts[0] : parts.flat());
    const { starts } = this;
    for (const path of paths) starts.push(starts[starts.length - 1] + path.length);
    this.xy = paths.length === 1 ? paths[0] : [];
    if (paths.length > 1) {
      this.pathOfVertex = new Int32Array(starts[paths.length] / 2);
      for (let number = 0; number < paths.length; number++) {
        for (const value of paths[number]) this.xy.push(value);
        this.pathOfVertex.fill(number, starts[number] / 2, starts[number + 1] / 2);
      }
    }
    this.box = boxOf(parts);
  }

  pathOf(edge: number): number {
    return this.pathOfVertex ? this.pathOfVertex[edge >> 1] : 0;
  }

  edgeBefore(edge: number): number {
    const ring = this.pathOf(edge);
    return edge === this.starts[ring] ? this.starts[ring + 1] - 4 : edge - 2;
  }

  edgeAfter(edge: number): number {
    const ring = this.pathOf(edge);
    return edge === this.starts[ring + 1] - 4 ? this.starts[ring] : edge + 2;
  }

  /** The edges from `first` on whose boxes meet this one, in order. */
  search(minX: number, minY: number, maxX: number, maxY: number, first = 0): number[] {
    const found: number[] = [];
    this.levels ??= treeOver(this.xy);
    sought[0] = minX;
    sought[1] = minY;
    sought[2] = maxX;
    sought[3] = maxY;
    this.descend(this.levels.length, 0, first, found);
    return found;
  }

  /** The same, for the box of an edge of any shape. */
  near({ xy }: Shape, edge: number, first = 0): number[] {
    const x0 = xy[edge];
    const y0 = xy[edge + 1];
    const x1 = xy[edge + 2];
    const y1 = xy[edge + 3];
    return this.search(Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1), first);
  }

  /** The rings that enclose a point, but for one. Undefined if the point is on one of them. */
  ringsAround(x: number, y: number, except = -1): number[] | undefined {
    const { xy } = this;
    const rings: number[] = [];
    for (const edge of this.search(x, y, Infinity, y)) {
      const ring = this.pathOf(edge);
      if (ring === except) continue;
      const turn = side(xy[edge], xy[edge + 1], xy[edge + 2], xy[edge + 3], x, y);
      if (turn === 0 && Math.min(xy[edge], xy[edge + 2]) <= x) return undefined;
      const rises = xy[edge + 3] > y;
      if (xy[edge + 1] > y === rises || turn > 0 !== rises) continue;
      if (rings[rings.length - 1] === ring) rings.pop();
      else rings.push(ring);
    }
    return rings;
  }

  /** Whether a point is inside the rings, or on one. */
  covers(x: number, y: number): boolean {
    return (this.ringsAround(x, y)?.length ?? 1) % 2 === 1;
  }

  /** Searches a node's children: the boxes of the level below, or under the lowest level, edges. */
  private descend(level: number, node: number, first: number, found: number[]): void {
    const minX = sought[0];
    const minY = sought[1];
    const maxX = sought[2];
    const maxY = sought[3];
    if (level > 0) {
      const boxes = this.levels![level - 1];
      const end = Math.min(FAN_OUT * (node + 1), boxes.length >> 2);
      for (let child = Math.max(FAN_OUT * node, first >> (1 + 3 * level)); child < end; child++) {
        const at = 4 * child;
        if (boxes[at] <= maxX && boxes[at + 1] <= maxY && boxes[at + 2] >= minX && boxes[at + 3] >= minY)
          this.descend(level - 1, child, first, found);
      }
      return;
    }
    const { xy, pathOfVertex } = this;
    const end = Math.min(2 * FAN_OUT * (node + 1), xy.length - 2);
    for (let edge = Math.max(2 * FAN_OUT * node, first); edge < end; edge += 2) {
      if ((xy[edge] > maxX && xy[edge + 2] > maxX) || (xy[edge] < minX && xy[edge + 2] < minX)) continue;
      if ((xy[edge + 1] > maxY && xy[edge + 3] > maxY) || (xy[edge + 1] < minY && xy[edge + 3] < minY))
        continue;
      if (!pathOfVertex || pathOfVertex[edge >> 1] === pathOfVertex[(edge >> 1) + 1]) found.push(edge);
    }
  }
}

/** Whether two edges whose boxes meet have a point in common. */
export function edgesMeet(p: Path, a: number, q: Path, b: number): boolean {
  return !(
    onOneSide(sideOfEdge(p, a, q, b), sideOfEdge(p, a, q, b + 2)) ||
    onOneSide(sideOfEdge(q, b, p, a), sideOfEdge(q, b, p, a + 2))
  );
}
