// `alike` counts the bins that have this much space, and `alikeAfter` those that have what the item would leave.
// EVOLVE-BLOCK-START
function priority(item: number, space: number, capacity: number, alike: number, alikeAfter: number): number {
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

/** The items of this instance so far, ending with the one that is being placed. */
let arrivals: number[] = [];

export function start(capacity: number): void {
  groups = [{ space: capacity, bins: [0] }];
  arrivals = [];
}

export function place(item: number): number {
  arrivals.push(item);
  const empty = groups[0]!;
  let chosen = 0;
  let highest = -Infinity;
  for (let at = 0, after = 0; at < groups.length; at++) {
    const { space, bins } = groups[at]!;
    if (space < item) break;
    const left = space - item;
    while (after < groups.length - 1 && groups[after]!.space > left) after++;
    const alikeAfter = left > 0 && groups[after]!.space === left ? groups[after]!.bins.length : 0;
    const value = priority(item, space, empty.space, bins.length, alikeAfter);
    if (value > highest || (value === highest && bins[0]! < groups[chosen]!.bins[0]!)) {
      chosen = at;
      highest = value;
    }
  }
  const { space, bins } = groups[chosen]!;
  const bin = bins.shift()!;
  if (chosen === 0) bins.push(bin + 1);
  else if (bins.length === 0) groups.splice(chosen, 1);
  file(bin, space - item);
  return bin;
}

function file(bin: number, space: number): void {
  let at = groups.length;
  while (at > 1 && groups[at - 1]!.space <= space) at--;
  if (groups[at]?.space !== space) groups.splice(at, 0, { space, bins: [] });
  const { bins } = groups[at]!;
  let slot = bins.length;
  for (; slot > 0 && bins[slot - 1]! > bin; slot--) bins[slot] = bins[slot - 1]!;
  bins[slot] = bin;
}
