// The rule as its definition: every pair, one at a time.

export function bigramsOf(text) {
  const characters = [...text.normalize('NFKC').toLowerCase()].filter((c) => !/[\s\p{P}]/u.test(c));
  return new Set(
    characters.length === 1 ? characters : characters.slice(1).map((c, at) => characters[at] + c),
  );
}

function jaccard(a, b) {
  const shared = [...a].filter((bigram) => b.has(bigram)).length;
  return shared / (a.size + b.size - shared);
}

function haversine([lonA, latA], [lonB, latB]) {
  const sine = (degrees) => Math.sin((degrees * Math.PI) / 360) ** 2;
  const cosine = (degrees) => Math.cos((degrees * Math.PI) / 180);
  const value = sine(latB - latA) + cosine(latA) * cosine(latB) * sine(lonB - lonA);
  return 2 * 6_371_008.8 * Math.asin(Math.sqrt(value));
}

/** Records are `{ point, key, name }`. NaN if they are no duplicates. */
function distanceOf(a, b, { within, metres, same, like, subspace, votes }) {
  if (metres && [a, b].some(({ point }) => point.every((degrees) => degrees === 0))) return NaN;
  if (same && (a.key === '' || a.key !== b.key)) return NaN;
  const similarity = like && jaccard(bigramsOf(a.name), bigramsOf(b.name));
  if (like && !(similarity >= like)) return NaN;
  if (within === undefined) return like ? 1 - similarity : 0;
  const gaps = a.point.map((value, axis) => value - b.point[axis]);
  const distance = metres ? haversine(a.point, b.point) : Math.hypot(...gaps);
  const passes = (value) => value <= within * (1 + 1e-9);
  if (!subspace) return passes(distance) ? distance : NaN;
  const groups = gaps.flatMap((_, axis) =>
    axis % subspace === 0 ? [gaps.slice(axis, axis + subspace)] : [],
  );
  return groups.filter((group) => passes(Math.hypot(...group))).length >= votes ? distance : NaN;
}

/** Rows count from 1 through both sources, of which the first has `firstCount`. */
export function allPairs(records, rule, firstCount) {
  const pairs = [];
  for (let a = 0; a < (firstCount ?? records.length); a++) {
    for (let b = firstCount ?? a + 1; b < records.length; b++) {
      const distance = distanceOf(records[a], records[b], rule);
      if (distance >= 0) pairs.push({ a: a + 1, b: b + 1, distance });
    }
  }
  return pairs;
}

/** The rows, from 1, that are no duplicate of an earlier row that is kept; and the most rows that one stands for. */
export function uniqueOf(count, pairs) {
  const kept = new Map();
  const earlier = Array.from({ length: count + 1 }, () => []);
  for (const { a, b } of pairs) earlier[b].push(a);
  for (let row = 1; row <= count; row++) {
    const keeper = earlier[row].find((other) => kept.has(other)) ?? row;
    kept.set(keeper, (kept.get(keeper) ?? 0) + 1);
  }
  return { rows: [...kept.keys()], largest: Math.max(...kept.values()) };
}

export function clustersOf(count, pairs) {
  const neighbours = Array.from({ length: count }, () => []);
  for (const { a, b } of pairs) {
    neighbours[a - 1].push(b - 1);
    neighbours[b - 1].push(a - 1);
  }
  const clusters = [];
  for (let row = 0, number = 0; row < count; row++) {
    if (clusters[row]) continue;
    clusters[row] = ++number;
    for (const open = [row]; open.length > 0;) {
      for (const other of neighbours[open.pop()].filter((at) => !clusters[at])) {
        clusters[other] = number;
        open.push(other);
      }
    }
  }
  return clusters;
}
