import { MediaQuery } from 'svelte/reactivity';

/** A finger can neither hover nor turn a wheel, so it needs hints of its own. */
export const touch = new MediaQuery('pointer: coarse');
