import type { Components } from '../../../columns/components.js';
import { sequence } from '../../../columns/sort.js';
import { wasm } from '../../../columns/workspace.js';
import type { Subspace } from './apriori.js';
import { Entries, NO_RECORD } from './entries.js';
import { type Finder, project, treeOf } from './finder.js';
import { textJudgeOf } from './judge.js';
import { someRecords } from '../read/records.js';
import { keySpacingOf, type Rule, strideOf } from './rule.js';
import { SEVERAL, textFinder } from './text-finder.js';
import { newPoints } from '../tree/points.js';

// Where positions are crowded, each name is joined by text once, however many records bear it. The records
// of two similar names then meet in a tree in which each name has a layer of its own.

/** So few namesakes are quicker to try than to search. */
const FEW = 8;

const withoutPositions = (rule: Rule): Rule => ({ ...rule, dimensions: 0 });

/** One entry for each set of texts. Its records are the entries that have those texts. */
export class Names extends Entries {
  /** By name: the first of its bearers that is not known to be joined with those before it. */
  private readonly unjoined: Int32Array;

  constructor(
    rule: Rule,
    readonly bearers: Entries,
    readonly components?: Components,
  ) {
    const { values, ...rest } = someRecords(rule, bearers.records, bearers.first.subarray(0, bearers.count));
    const stride = strideOf(rule);
    const keys = Float64Array.from(
      sequence(rule.hasKey ? bearers.count : 0),
      (at) => values[stride * (at + 1) - 1],
    );
    super(withoutPositions(rule), { ...rest, values: keys }, 0);
    this.unjoined = this.first.slice(0, this.count);
  }

  /** The name of each bearer. */
  byBearer(): Int32Array {
    const names = new Int32Array(this.bearers.count);
    for (let name = 0; name < this.count; name++)
      for (let bearer = this.first[name]; bearer !== NO_RECORD; bearer = this.next[bearer])
        names[bearer] = name;
    return names;
  }

  /** The component that all the bearers of a name are in, or `SEVERAL`. */
  rootOf(name: number): number {
    const { components, unjoined, next } = this;
    if (!components) return SEVERAL;
    const root = components.rootOf(this.bearers.base + this.first[name]);
    while (unjoined[name] !== NO_RECORD && components.rootOf(this.bearers.base + unjoined[name]) === root)
      unjoined[name] = next[unjoined[name]];
    return unjoined[name] === NO_RECORD ? root : SEVERAL;
  }
}

/** Finds by text, and then by position. */
export function namesakeFinder(rule: Rule, subspace: Subspace, like: number, ownNames: Names): Finder {
  const [{ bearers: own, components }, judge] = [ownNames, textJudgeOf(rule)];
  const rootOf = components && ((names: Names, name: number) => names.rootOf(name));
  const findNames = textFinder(withoutPositions(rule), like, ownNames, rootOf);

  wasm.reset();
  const [layerAxis, spacing] = [subspace.axes.length, keySpacingOf(rule)];
  const points = project(rule, subspace, own, 0, newPoints(own.count, layerAxis + 1));
  ownNames
    .byBearer()
    .forEach((name, entry) => (points.values[points.dimensions * entry + layerAxis] = spacing * name));
  const { tree, visitorOf } = treeOf(rule, subspace, points, components);
  const point = newPoints(1, layerAxis + 1);

  return (others, onPair) => {
    const names = others === own ? ownNames : new Names(rule, others, components);
    const visitor = visitorOf(others, onPair);
    const meet = (ownName: number, name: number): void => {
      for (let other = names.first[name]; other !== NO_RECORD; other = names.next[other]) {
        if (ownNames.sizes[ownName] <= FEW) {
          for (let entry = ownNames.first[ownName]; entry !== NO_RECORD; entry = ownNames.next[entry])
            onPair(entry, other);
        } else {
          project(rule, subspace, others, other, point).values[layerAxis] = spacing * ownName;
          tree.search(point, other, visitor);
        }
        if (names.rootOf(name) !== SEVERAL && names.rootOf(name) === ownNames.rootOf(ownName)) return;
      }
    };
    if (others === own) tree.join(visitor);
    findNames(names, (ownName, name) => {
      if (!(judge(ownNames, ownNames.first[ownName], names, names.first[name]) >= 0)) return;
      if (others === own && names.sizes[name] > names.sizes[ownName]) meet(name, ownName);
      else meet(ownName, name);
    });
  };
}
