import { get, messageOf, post, refusals, remove } from './api.ts';
import type { Session } from './types.ts';

/** The tabs of a browser share one cookie, so each tells the others when it has changed. */
const otherTabs = new BroadcastChannel('ramify.session');

/** Who is looking, and so which controls are worth showing. The service does the enforcing. */
class Visitor {
  session = $state.raw<Session>();
  error = $state<string>();
  readonly signedIn = $derived(Boolean(this.session?.role));
  readonly mayAct = $derived(this.signedIn && this.session?.role !== 'viewer');

  async load(): Promise<void> {
    try {
      this.session = await get<Session>('/session');
    } catch (error) {
      this.error = messageOf(error);
    }
  }

  async signIn(token: string): Promise<void> {
    this.session = await post<Session>('/session', { token });
    otherTabs.postMessage(null);
  }

  async signOut(): Promise<void> {
    await remove('/session');
    otherTabs.postMessage(null);
    this.forget();
  }

  forget(): void {
    this.session = { role: null, name: null, publicLeaderboards: this.session?.publicLeaderboards ?? false };
  }
}

export const visitor = new Visitor();

refusals.addEventListener('unauthorized', () => visitor.forget());
otherTabs.addEventListener('message', () => void visitor.load());
