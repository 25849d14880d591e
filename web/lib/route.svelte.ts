import { API, withQuery, type Query } from './api.ts';

const here = (): string => location.pathname + location.search;

/** The address bar, as state. Every view and selection is read from here. */
class Route {
  #address = $state(here());
  readonly #url = $derived(new URL(this.#address, location.origin));
  readonly path = $derived(this.#url.pathname);

  param(name: string): string | null {
    return this.#url.searchParams.get(name);
  }

  /** A parameter that has to be one of some choices; the first is the default. */
  choice<Choice extends string>(name: string, choices: readonly [Choice, ...Choice[]]): Choice {
    return choices.find((choice) => choice === this.param(name)) ?? choices[0];
  }

  /** The present address with some parameters changed. */
  with(query: Query): string {
    return withQuery(this.#address, query);
  }

  go(address: string): void {
    if (address === this.#address) return;
    const from = this.path;
    history.pushState(null, '', address);
    this.sync();
    if (this.path === from) return;
    scrollTo(0, 0);
    document.querySelector('main')?.focus({ preventScroll: true });
  }

  /** Changes an option of the view, without adding a step to the browser's history. */
  set(query: Query): void {
    history.replaceState(null, '', this.with(query));
    this.sync();
  }

  sync(): void {
    this.#address = here();
  }

  /** Follows plain clicks on the app's own links without loading a page. */
  intercept(event: MouseEvent): void {
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    if (!link || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    if (link.origin !== location.origin || link.target || link.hash || link.pathname.startsWith(API)) return;
    event.preventDefault();
    this.go(link.pathname + link.search);
  }
}

export const route = new Route();
