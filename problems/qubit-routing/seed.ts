type Pair = [number, number];

// EVOLVE-BLOCK-START
/** The site where each qubit starts: the one with its own number. */
function layoutFor(_gates: Pair[], distance: number[][]): number[] {
  return [...distance.keys()];
}
// EVOLVE-BLOCK-END

// EVOLVE-BLOCK-START
/** Takes the gates in order, and brings their qubits together one step at a time, with an eye on the next gate. */
export function route(gates: Pair[], distance: number[][]): { layout: number[]; swaps: Pair[] } {
  const sites = [...distance.keys()];
  const layout = layoutFor(gates, distance);
  const swaps: Pair[] = [];
  let siteOf = layout;
  const swapped = ([s, t]: Pair): number[] => siteOf.map((site) => (site === s ? t : site === t ? s : site));
  const gap = (places: number[], gate?: Pair): number => (gate ? distance[places[gate[0]]!]![places[gate[1]]!]! : 0);

  gates.forEach((gate, index) => {
    while (gap(siteOf, gate) > 1) {
      const moves = gate
        .flatMap((qubit) => sites.map((site): Pair => [siteOf[qubit]!, site]))
        .filter((move) => distance[move[0]]![move[1]] === 1 && gap(swapped(move), gate) < gap(siteOf, gate));
      const costs = moves.map((move) => gap(swapped(move), gates[index + 1]));
      const best = moves[costs.indexOf(Math.min(...costs))]!;
      swaps.push(best);
      siteOf = swapped(best);
    }
  });
  return { layout, swaps };
}
// EVOLVE-BLOCK-END
