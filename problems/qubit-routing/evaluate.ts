import type { Context, Verdict } from 'ramify/evaluator';
import { type Circuit, circuits, type Pair } from './circuits.ts';
import { type Replay, replay } from './replay.ts';

interface Program {
  route(gates: Pair[], distance: number[][]): unknown;
}

interface Grid {
  width: number;
  height: number;
}

export function evaluate(program: Program, context: Context<Program, Grid>): Verdict {
  const { width, height } = context.params;
  const sites = Array.from({ length: width * height }, (_, site): Pair => [site % width, Math.floor(site / width)]);
  const distance = sites.map(([x, y]) => sites.map(([u, v]) => Math.abs(x - u) + Math.abs(y - v)));

  const routes: (Circuit & Replay)[] = [];
  for (const circuit of circuits(sites.length, context.random).slice(0, context.stage === 'full' ? undefined : 2)) {
    const result = replay(circuit.gates, distance, program.route(circuit.gates, distance));
    if ('invalid' in result) return { invalid: `On the circuit "${circuit.name}", ${result.invalid}` };
    routes.push({ ...circuit, ...result });
  }

  const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  const lines = routes.map(({ name, gates, swaps, depth, idle }) => {
    const waste = idle > 0 ? `; swaps after the last gate had run: ${idle}` : '';
    return `${name}: ${swaps.length} swaps for ${gates.length} gates, depth ${depth}${waste}`;
  });
  return {
    score: mean(routes.map(({ swaps }) => swaps.length)),
    metrics: { depth: mean(routes.map(({ depth }) => depth)) },
    cases: Object.fromEntries(routes.map(({ name, swaps }) => [name, swaps.length])),
    feedback: [`On a grid of ${width} by ${height} sites:`, ...lines].join('\n'),
    picture: draw(
      sites,
      routes.flatMap(({ swaps }) => swaps),
    ),
  };
}

/** The chip, with each link as thick as its share of the swaps. */
function draw(sites: Pair[], swaps: Pair[]): string {
  const centres = sites.map(([x, y]): Pair => [50 + 80 * x, 50 + 80 * y]);
  const counts = new Map<string, number>();
  for (const swap of swaps) {
    const link = `M${centres[Math.min(...swap)]}L${centres[Math.max(...swap)]}`;
    counts.set(link, (counts.get(link) ?? 0) + 1);
  }
  const most = Math.max(0, ...counts.values());
  const links = [...counts].map(
    ([link, count]) => `<path d="${link}" stroke-width="${(1 + (17 * count) / most).toFixed(1)}"/>`,
  );
  const dots = centres.map(
    ([x, y], site) =>
      `<circle cx="${x}" cy="${y}" r="15" fill="#eff6ff" stroke="#1e3a8a"/><text x="${x}" y="${y + 4}">${site}</text>`,
  );
  const [width, height] = [centres.at(-1)![0] + 50, centres.at(-1)![1] + 60];
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="13" text-anchor="middle">
<rect width="${width}" height="${height}" fill="#fff"/><g stroke="#60a5fa">${links.join('')}</g>${dots.join('')}
<text x="${width / 2}" y="${height - 16}">swaps on each link; the busiest has ${most}</text></svg>`;
}
