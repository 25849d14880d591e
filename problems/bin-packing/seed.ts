// EVOLVE-BLOCK-START
function priority(item: number, space: number, capacity: number): number {
  const left = space - item;
  return -left;
}
// EVOLVE-BLOCK-END

/** The bins that have the same free space, oldest first. */
interface Group {
  space: number;
  bins: number[];
}

/** Roomiest first. The first group holds the next empty bin, and nothing else. */
let groups: Group[] = [];

export function start(capacity: number): void {
  groups = [{ space: capacity, bins: [0] }];
}

export function place(item: number): number {
  const empty = groups[0]!;
  let best = empty;
  let highest = -Infinity;
  for (const group of groups) {
    if (group.space < item) break;
    const value = priority(item, group.space, empty.space);
    if (value > highest || (value === highest && group.bins[0]! < best.bins[0]!)) {
      best = group;
      highest = value;
    }
  }
  const bin = best.bins.shift()!;
  if (best === empty) empty.bins.push(bin + 1);
  else if (best.bins.length === 0) groups.splice(groups.indexOf(best), 1);
  file(bin, best.space - item);
  return bin;
}

function file(bin: number, space: number): void {
  const at = groups.findLastIndex((group, index) => index === 0 || group.space > space) + 1;
  if (groups[at]?.space !== space) groups.splice(at, 0, { space, bins: [] });
  const { bins } = groups[at]!;
  bins.splice(bins.findLastIndex((other) => other < bin) + 1, 0, bin);
}
