const TICK_MILLISECONDS = 100;

/** A tick that is late by less than this is put down to a busy machine. */
const LEAST_SUSPENSION = 500;

/**
 * Tells the time for which this process was awake from the time for which it was suspended, by a laptop's sleep or by
 * SIGSTOP. No clock does: a suspension shows only as a late tick, with no CPU time to account for it.
 */
export class Stopwatch {
  readonly #timer = setInterval(() => this.read(), TICK_MILLISECONDS).unref();
  // On Linux the monotonic clock misses a laptop's sleep, but the programs' own `Date.now()` does not.
  #last = Date.now();
  #cpu = cpuMilliseconds();
  #awake = 0;
  #suspended = 0;

  /** Both are in milliseconds. */
  read(): { awake: number; suspended: number } {
    const [now, cpu] = [Date.now(), cpuMilliseconds()];
    const passed = Math.max(0, now - this.#last);
    const idle = passed - (cpu - this.#cpu);
    const suspended = idle > TICK_MILLISECONDS + LEAST_SUSPENSION ? idle : 0;
    [this.#last, this.#cpu] = [now, cpu];
    return { awake: (this.#awake += passed - suspended), suspended: (this.#suspended += suspended) };
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}

function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
