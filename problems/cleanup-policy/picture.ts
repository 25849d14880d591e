import { type Game, HEIGHT, placeOf, WIDTH } from './game.ts';

const COLOURS: Record<string, string> = { '#': '#9ca3af', '~': '#bfdbfe', W: '#92400e', A: '#16a34a', '.': '#dcfce7' };
const CHART = { top: HEIGHT + 1.6, height: 4, pollution: 0.45 };

/** The map at the end of an episode, above the pollution at each step of it. */
export function draw(game: Game, pollution: number[]): string {
  const cells = game.map.flatMap((row, y) =>
    [...row].map((cell, x) =>
      cell === ' ' ? '' : `<rect x="${x}" y="${y}" width="1" height="1" fill="${COLOURS[cell]}"/>`,
    ),
  );
  const agents = game.agents.map(({ cell, facing }) => {
    const { x, y } = placeOf(cell);
    return `<path d="M0 -.45L.4 .4H-.4Z" transform="translate(${x + 0.5} ${y + 0.5}) rotate(${90 * facing})"/>`;
  });
  const points = pollution.map((share, step) => {
    const [x, y] = [(WIDTH * step) / pollution.length, CHART.top + CHART.height * (1 - share / CHART.pollution)];
    return `${x.toFixed(2)},${y.toFixed(2)}`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT + 6}" font-family="sans-serif" font-size="0.7">
<rect width="100%" height="100%" fill="#fff"/><g shape-rendering="crispEdges">${cells.join('')}</g>${agents.join('')}
<text x="0.3" y="${HEIGHT + 1.1}">pollution over the episode, from 0 to ${CHART.pollution}</text>
<rect y="${CHART.top}" width="${WIDTH}" height="${CHART.height}" fill="#f3f4f6"/>
<polyline points="${points.join(' ')}" fill="none" stroke="${COLOURS.W}" stroke-width="0.07"/></svg>`;
}
