import { messageOf } from './api.ts';

interface Toast {
  text: string;
  failed: boolean;
}

class Toasts {
  items = $state.raw<Toast[]>([]);

  /** News goes away by itself; a failure stays until it is dismissed. */
  show(text: string, failed = false): void {
    const toast = { text, failed };
    this.items = [...this.items.filter((other) => other.text !== text).slice(-2), toast];
    if (!failed) setTimeout(() => this.dismiss(toast), 4000);
  }

  dismiss(toast: Toast): void {
    this.items = this.items.filter((other) => other !== toast);
  }
}

export const toasts = new Toasts();

/** Something that the user asked for: it runs once at a time, and keeps its failure for the view to show. */
export class Action {
  busy = $state(false);
  error = $state<string>();

  async run(work: () => Promise<unknown>): Promise<boolean> {
    if (this.busy) return false;
    this.busy = true;
    this.error = undefined;
    try {
      await work();
      return true;
    } catch (error) {
      this.error = messageOf(error);
      return false;
    } finally {
      this.busy = false;
    }
  }
}

/** For a lone button, which has no place of its own for an error. */
export function attempt(work: () => Promise<unknown>): void {
  work().catch((error) => toasts.show(messageOf(error), true));
}
