import { MediaQuery } from 'svelte/reactivity';
import { Kept } from './kept.svelte.ts';

export type Palette = Record<
  'surface' | 'line' | 'lineStrong' | 'ink' | 'muted' | 'champion' | 'bad' | 'font',
  string
> &
  Record<'ramp' | 'series', string[]>;

function paletteOf(name: string): Palette {
  document.documentElement.dataset.theme = name;
  const style = getComputedStyle(document.documentElement);
  const token = (property: string): string => style.getPropertyValue(`--${property}`).trim();
  // A minifier shortens #ffffff to #fff.
  const colours = (property: string): string[] =>
    (token(property).match(/#\w+/g) ?? []).map((hex) => hex.replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3'));
  const colour = (property: string): string => colours(property).join();
  return {
    surface: colour('surface'),
    line: colour('line'),
    lineStrong: colour('line-strong'),
    ink: colour('ink'),
    muted: colour('muted'),
    champion: colour('champion'),
    bad: colour('bad'),
    font: token('sans'),
    ramp: colours('ramp'),
    series: colours('series'),
  };
}

class Theme {
  readonly #systemIsDark = new MediaQuery('prefers-color-scheme: dark');
  readonly #system = $derived(this.#systemIsDark.current ? 'dark' : 'light');
  readonly #chosen = new Kept<'light' | 'dark'>('theme', 'browser');
  readonly name = $derived(this.#chosen.value ?? this.#system);
  /** The style sheet's colours, for canvases. Reading it puts the theme on the page, so that the two always agree. */
  readonly palette = $derived(paletteOf(this.name));

  /** Choosing the system's own theme goes back to following the system. */
  toggle(): void {
    const next = this.name === 'dark' ? 'light' : 'dark';
    this.#chosen.value = next === this.#system ? null : next;
  }
}

export const theme = new Theme();

/** The colour at a place in a list, starting over at its end. */
export function colourAt(colours: string[], index: number): string {
  return colours[index % colours.length] ?? '#888888';
}
