import { createSubscriber } from 'svelte/reactivity';

const subscribe = createSubscriber((update) => {
  const timer = setInterval(update, 1000);
  return () => clearInterval(timer);
});

/** The time in milliseconds. Whatever reads it runs again each second. */
export function now(): number {
  subscribe();
  return Date.now();
}

/** A number that changes once in so many seconds, for things that no event announces. */
export function every(seconds: number): number {
  return Math.floor(now() / 1000 / seconds);
}
