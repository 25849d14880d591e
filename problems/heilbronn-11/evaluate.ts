import type { Context, Verdict } from 'ramify/evaluator';

type Point = [x: number, y: number];

interface Program {
  construct(count: number): unknown;
}

interface Triangle {
  corners: number[];
  /** As a share of the container. */
  area: number;
}

const ROOT3 = Math.sqrt(3);

export function evaluate(program: Program, { params: { count } }: Context<Program, { count: number }>): Verdict {
  const points = listOf(program.construct(count), count)?.map((item) => listOf(item, 2)) as Point[] | undefined;
  if (!points) return { invalid: `construct() must return an array of exactly ${count} points [x, y].` };
  for (const [index, point] of points.entries()) {
    if (!point?.every(Number.isFinite)) return { invalid: `Point ${index} must be [x, y]: two finite numbers.` };
    if (!(depth(point) >= 0)) {
      const fault = `Point ${index}, [${point.join(', ')}], is outside the container by ${(-depth(point)).toExponential(2)}`;
      return { invalid: `${fault}. There is no tolerance: as a last step, move it just inside.` };
    }
  }

  const triangles = trianglesOf(points).sort((a, b) => a.area - b.area);
  const score = triangles[0]!.area;
  const tied = triangles.filter(({ area }) => area <= score * 1.001);
  const free = [...points.keys()].filter((index) => !tied.some(({ corners }) => corners.includes(index)));
  const smallest = triangles.slice(0, 5).map(({ corners, area }) => `${corners.join('-')}: ${area.toPrecision(5)}`);
  return {
    score,
    metrics: { tied: tied.length, onBoundary: points.filter((point) => depth(point) < 1e-6).length },
    feedback:
      `The smallest triangles, by their points, are ${smallest.join(', ')}. Within 0.1% of the smallest: ${tied.length}. ` +
      `Points in none of those, and so free to move: ${free.join(', ') || 'none'}.`,
    picture: draw(points, tied.slice(0, 30)),
    artifact: points,
  };
}

/** A plain copy of an array or typed array, if it has the right length. */
function listOf(value: unknown, length: number): unknown[] | undefined {
  const list = Array.isArray(value) || ArrayBuffer.isView(value) ? (value as unknown[]) : undefined;
  return list?.length === length ? [...list] : undefined;
}

/** The distance to the nearest side, negative outside. The published points pass under this very formula. */
function depth([x, y]: Point): number {
  return Math.min(y, (ROOT3 * x - y) / 2, (ROOT3 - y - ROOT3 * x) / 2);
}

function trianglesOf(points: Point[]): Triangle[] {
  return points.flatMap(([cx, cy], c) =>
    points.slice(0, c).flatMap(([bx, by], b) =>
      points.slice(0, b).map(([ax, ay], a) => {
        const doubled = Math.abs((bx - ax) * (cy - ay) - (cx - ax) * (by - ay));
        return { corners: [a, b, c], area: (2 * doubled) / ROOT3 };
      }),
    ),
  );
}

function draw(points: Point[], tied: Triangle[]): string {
  const spots = points.map(([x, y]) => [(400 * x).toFixed(1), (346.4 - 400 * y).toFixed(1)]);
  const shapes = tied.map(({ corners }) => `<polygon points="${corners.map((index) => spots[index]).join(' ')}"/>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-10 -10 420 366">
<rect x="-10" y="-10" width="420" height="366" fill="#f8fafc"/><path d="M0 346.4H400L200 0Z" fill="none" stroke="#475569"/>
<g fill="#c2410c" fill-opacity="0.12" stroke="#c2410c" stroke-width="0.5">${shapes.join('')}</g>
<g fill="#1d4ed8">${spots.map(([x, y]) => `<circle cx="${x}" cy="${y}" r="5"/>`).join('')}</g></svg>`;
}
