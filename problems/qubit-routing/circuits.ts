export type Pair = [number, number];

export interface Circuit {
  name: string;
  gates: Pair[];
}

/** Two circuits of each family. Qubits are renamed at random, so that no layout can be known beforehand. */
export function circuits(qubits: number, random: () => number): Circuit[] {
  const below = (bound: number): number => Math.floor(random() * bound);
  const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
    Array.from({ length: count }, (_, index) => make(index));
  const shuffled = (): number[] =>
    times(qubits, (qubit) => ({ qubit, key: random() }))
      .sort((a, b) => a.key - b.key)
      .map(({ qubit }) => qubit);
  const matching = (): Pair[] => {
    const order = shuffled();
    return times(qubits >> 1, (index) => [order[2 * index]!, order[2 * index + 1]!]);
  };
  const within = (reach: number): Pair => {
    const first = below(qubits);
    return [first, (first + 1 + below(Math.min(reach, qubits - 1))) % qubits];
  };

  const families: Record<string, () => Pair[]> = {
    random: () => times(6 * qubits, () => within(qubits)),
    'sparse graph': () => {
      const edges = times(3, matching).flat();
      return times(5, () => edges).flat();
    },
    matchings: () => times(12, matching).flat(),
    fourier: () => {
      const size = Math.max(2, qubits - below(qubits / 4));
      return times(size, (a) => times(size - a - 1, (step): Pair => [a, a + step + 1])).flat();
    },
    chain: () => times(8 * qubits, () => within(3)),
  };
  return [1, 2].flatMap((number) =>
    Object.entries(families).map(([family, make]) => {
      const names = shuffled();
      return { name: `${family} ${number}`, gates: make().map(([a, b]): Pair => [names[a]!, names[b]!]) };
    }),
  );
}
