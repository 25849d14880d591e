import { get, messageOf, post, refusals, remove } from './api.ts';
import type { Session } from './types.ts';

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
  }

  async signOut(): Promise<void> {
    await remove('/session');
    this.forget();
  }

  forget(): void {
    this.session = { role: null, name: null, publicLeaderboards: this.session?.publicLeaderboards ?? false };
  }
}

export const visitor = new Visitor();

refusals.addEventListener('unauthorized', () => visitor.forget());
