import type { Frame } from './Plot.svelte';

/** Keeps what follows between the axes, give or take the radius of a mark. */
export function clip({ context, box }: Frame): void {
  const spill = 7 * devicePixelRatio;
  context.beginPath();
  context.rect(box.left - spill, box.top - spill, box.width + 2 * spill, box.height + 2 * spill);
  context.clip();
}

/** The corners of a line that holds each value until the next. */
export function stairs(points: [number, number][]): [number, number][] {
  return points.flatMap((point, at) => [[point[0], (points[at - 1] ?? point)[1]], point]);
}

export function trace({ context, x, y }: Frame, points: [number, number][]): void {
  context.beginPath();
  for (const [at, value] of points) context.lineTo(x(at), y(value));
}

export function stroke(context: CanvasRenderingContext2D, colour: string, width: number, dash: number[] = []): void {
  context.strokeStyle = colour;
  context.lineWidth = width * devicePixelRatio;
  context.lineJoin = 'round';
  context.setLineDash(dash.map((length) => length * devicePixelRatio));
  context.stroke();
  context.setLineDash([]);
}
