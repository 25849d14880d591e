import type uPlot from 'uplot';
import { MEASURES } from '../lib/budget.ts';
import { compact } from '../lib/format.ts';
import type { Palette } from '../lib/theme.svelte.ts';
import type { Axis } from '../lib/types.ts';

/** Round amounts of time, for ticks. */
const SECONDS = [0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30]
  .concat([1, 2, 5, 10, 15, 30].map((minutes) => minutes * 60))
  .concat([1, 2, 3, 6, 12, 24, 48, 120, 240, 720, 2400].map((hours) => hours * 3600));
const COUNTS = Array.from({ length: 13 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();

/** As many decimals as the step between two ticks has. */
function tickTexts(ticks: number[], step: number): string[] {
  const decimals = Math.max(0, -Math.floor(Math.log10(step)) + (step.toExponential().startsWith('2.5') ? 1 : 0));
  const extreme = ticks.some((tick) => Math.abs(tick) >= 1e9) || ticks.every((tick) => Math.abs(tick) < 1e-4);
  return ticks.map((tick) =>
    extreme ? Number(tick.toPrecision(10)).toExponential() : tick.toFixed(Math.min(20, decimals)),
  );
}

/** The two axes of a chart. Without a measure, the level one holds plain numbers too. */
export function axesOf(palette: Palette, measure?: Axis): uPlot.Axis[] {
  const plain: uPlot.Axis = {
    stroke: palette.muted,
    font: `11px ${palette.font}`,
    gap: 9,
    ticks: { show: false },
    grid: { stroke: palette.line, width: 1 },
    values: (_plot, ticks, _axis, _space, step) => tickTexts(ticks, step),
  };
  const measured = (of: Axis): uPlot.Axis => ({
    ...(of !== 'usd' && { incrs: of === 'seconds' ? SECONDS : COUNTS }),
    values: (_plot, ticks, _axis, _space, step) =>
      of === 'usd'
        ? tickTexts(ticks, step).map((text) => `$${text}`)
        : ticks.map(of === 'seconds' ? MEASURES.seconds.write : step >= 1000 ? compact : MEASURES.candidates.write),
  });
  return [
    { ...plain, size: 30, space: 80, grid: { show: false }, ...(measure && measured(measure)) },
    {
      ...plain,
      space: 44,
      size: (_plot, texts) => 12 + 6.6 * Math.max(2, ...(texts ?? []).map(({ length }) => length)),
    },
  ];
}

/** The span of some values, with a little air at both ends. */
export function spanOf(values: number[]): [number, number] {
  if (values.length === 0) return [0, 1];
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const air = Math.max((high - low) * 0.07, Math.abs(high) * 1e-12) || 1;
  return high === low
    ? [low - (Math.abs(low) * 0.05 || 1), high + (Math.abs(high) * 0.05 || 1)]
    : [low - air, high + air];
}
