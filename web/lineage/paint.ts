import { Dots, mark } from '../charts/dots.ts';
import { stroke } from '../charts/lines.ts';
import type { Palette } from '../lib/theme.svelte.ts';
import { ancestryOf, type Branch, type Layout } from './layout.ts';

/** Where a branch lies on the canvas, in its pixels. */
export interface Lens {
  x: (branch: Branch) => number;
  y: (branch: Branch) => number;
}

export interface Scene {
  layout: Layout;
  palette: Palette;
  shade: (score: number) => number;
  winner: Branch | undefined;
  open: Branch | undefined;
  /** Draw every second parent, not only the open candidate's. */
  crossings: boolean;
}

/** More edges than this would merge into one grey. The thickest limbs come first, and zooming in shows the twigs. */
const MOST_EDGES = 900;
const MOST_CROSSINGS = 150;
export const CROSSING_DASH = [3, 3];

function paintEdges(context: CanvasRenderingContext2D, { x, y }: Lens, { layout, palette }: Scene): void {
  const { width, height } = context.canvas;
  const thickness = Math.round(devicePixelRatio);
  let drawn = 0;
  context.fillStyle = palette.lineStrong;
  context.globalAlpha = layout.branches.length > 200 ? 0.8 : 1;
  for (const branch of layout.byWeight) {
    if (!branch.parent) continue;
    const [left, right] = [Math.round(x(branch.parent)), Math.round(x(branch))];
    if (right < 0 || left > width) continue;
    const [from, to] = [Math.round(y(branch.parent)), Math.round(y(branch))];
    const level = to >= 0 && to <= height;
    const upright = left >= 0 && Math.max(from, to) >= 0 && Math.min(from, to) <= height;
    if (level) context.fillRect(left, to, right - left, thickness);
    if (upright) context.fillRect(left, from, thickness, to - from);
    if ((level || upright) && ++drawn === MOST_EDGES) break;
  }
  context.globalAlpha = 1;
}

function paintLine(
  context: CanvasRenderingContext2D,
  { x, y }: Lens,
  line: Branch[],
  colour: string,
  width: number,
): void {
  context.beginPath();
  for (const branch of line) {
    if (!branch.parent) continue;
    const [left, top] = [x(branch.parent), y(branch)];
    const radius = Math.min(6 * devicePixelRatio, x(branch) - left, Math.abs(top - y(branch.parent)));
    context.moveTo(left, y(branch.parent));
    context.arcTo(left, top, x(branch), top, radius);
    context.lineTo(x(branch), top);
  }
  stroke(context, colour, width);
}

function paintCrossings(
  context: CanvasRenderingContext2D,
  { x, y }: Lens,
  layout: Layout,
  children: Branch[],
  colour: string,
): void {
  const limit = 2 * context.canvas.width;
  for (const child of children) {
    const parent = layout.byNumber[child.node.secondParent];
    if (!parent) continue;
    // Dashes are costly to draw, even far outside the canvas, so a long line stops a little beyond its edge.
    const [across, down] = [x(parent) - x(child), y(parent) - y(child)];
    const share = Math.min(1, limit / Math.hypot(across, down));
    context.beginPath();
    context.moveTo(x(child), y(child));
    context.lineTo(x(child) + share * across, y(child) + share * down);
    stroke(context, colour, 1, CROSSING_DASH);
  }
}

export function paint(context: CanvasRenderingContext2D, lens: Lens, scene: Scene): void {
  const { layout, palette, shade, winner, open } = scene;
  const { width, height } = context.canvas;
  const place = (branch: Branch): [number, number] => [lens.x(branch), lens.y(branch)];
  context.clearRect(0, 0, width, height);
  paintEdges(context, lens, scene);

  const dots = new Dots(layout.branches.length, palette);
  const crossed: Branch[] = [];
  for (const branch of layout.branches) {
    const x = lens.x(branch);
    const y = lens.y(branch);
    if (x < 0 || x > width || y < 0 || y > height) continue;
    const { score, secondParent } = branch.node;
    dots.add(x, y, score === null ? null : shade(score));
    if (scene.crossings && secondParent >= 0) crossed.push(branch);
  }
  paintCrossings(context, lens, layout, crossed.slice(-MOST_CROSSINGS), `${palette.muted}77`);
  dots.paint(context);

  const lit = ancestryOf(winner);
  paintLine(context, lens, ancestryOf(open), palette.ink, 1.25);
  paintLine(context, lens, lit, palette.champion, 2.25);
  paintCrossings(context, lens, layout, lit.slice(0, MOST_CROSSINGS), palette.champion);
  for (const branch of lit.toReversed()) {
    mark(context, place(branch), {
      radius: branch === winner ? 6 : 3.5,
      fill: palette.champion,
      stroke: palette.surface,
    });
  }
  if (open) {
    paintCrossings(context, lens, layout, [open], palette.ink);
    mark(context, place(open), { radius: 8.5, stroke: palette.ink });
  }
}
