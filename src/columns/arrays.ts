/**
 * As `map`, for hot paths. Node's own gives another kind of array once it is optimized, and then every
 * function that has seen the first kind is compiled again.
 */
export function mapped<Item, Result>(
  items: readonly Item[],
  change: (item: Item, at: number) => Result,
): Result[] {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at++) results.push(change(items[at], at));
  return results;
}

/** As `sort`, for hot paths whose lists are mostly short. Node's own takes longer to begin than they take to sort. */
export function sortFew<Item>(items: Item[], compare: (a: Item, b: Item) => number): void {
  if (items.length > 16) return void items.sort(compare);
  for (let i = 1; i < items.length; i++) {
    const item = items[i];
    let at = i;
    for (; at > 0 && compare(items[at - 1], item) > 0; at--) items[at] = items[at - 1];
    items[at] = item;
  }
}
