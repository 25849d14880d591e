/** A project's worktrees and its shell: all that a runner keeps on this machine. */
import { join } from 'node:path';
import { remove, Workspace } from '../../worker/process/workspace.ts';
import { Refusal } from '../errors.ts';
import type { Checkout } from './checkout.ts';
import type { Project } from './project.ts';
import { type Outcome, Shell } from './shell.ts';
import { Snapshot, type Worktree } from './worktree.ts';

/** For the starting point, where the user sets none. */
const LONGEST_SECONDS = 3600;
const SHOWN_CHARACTERS = 3000;

export interface HostOptions {
  sandbox: boolean;
  /** Files and folders of Ramify's own, which no command may read. */
  secrets: string[];
  /** Ends the command that is running. */
  stop: AbortSignal;
  say(text: string): void;
}

/** The end of a command's output, where it says what went wrong. */
export function tailOf({ log }: Outcome): string {
  const text = log.trim();
  return text.length > SHOWN_CHARACTERS ? `…${text.slice(-SHOWN_CHARACTERS)}` : text;
}

/** How a command failed, in one line. */
export function failureOf({ command, ending }: Outcome): string {
  return `"${command}" ${ending.reason.split('\n', 1)[0]}`;
}

export class Host {
  #worktrees = 0;

  private constructor(
    readonly project: Project,
    readonly checkout: Checkout,
    readonly shell: Shell,
    readonly snapshot: Snapshot,
    private readonly folder: string,
    readonly say: HostOptions['say'],
  ) {}

  static async open(project: Project, checkout: Checkout, editable: string[], options: HostOptions): Promise<Host> {
    const shell = new Shell(project, checkout, options.sandbox, options.secrets);
    options.stop.addEventListener('abort', () => void shell.close());
    const { root } = await Workspace.create();
    try {
      return new Host(project, checkout, shell, await Snapshot.take(checkout, editable, root), root, options.say);
    } catch (error) {
      await remove(root);
      throw error;
    }
  }

  /** The longest that a command may take on the starting point. */
  get seconds(): number {
    return this.project.hasTimeLimit ? this.project.manifest.limits.seconds : LONGEST_SECONDS;
  }

  /** A new worktree at the starting point, set up. */
  async worktree(): Promise<Worktree> {
    const { checkout, shell } = this;
    const { setup } = this.project.manifest.repository;
    // A copy, since test runners write there. With a setup, installing is its job.
    const packages = checkout.ignored.filter((path) => setup === undefined && /(^|\/)node_modules\/$/.test(path));
    const worktree = await this.snapshot.addWorktree(join(this.folder, `tree-${++this.#worktrees}`), {
      copied: packages.map((path) => join(checkout.root, path)),
      linked: shell.isMounted ? [] : shell.lent,
    });
    if (this.#worktrees === 1 && shell.isSandboxed) await shell.probe(worktree.place);
    if (setup !== undefined) {
      if (this.#worktrees === 1) this.say(`Setting up: ${setup}`);
      const outcome = await shell.run(worktree.place, setup, { seconds: LONGEST_SECONDS, isSetup: true });
      if (!outcome.ending.clean) throw new Refusal(`${tailOf(outcome)}\n\nThe setup failed: ${failureOf(outcome)}`);
      await worktree.accept();
    }
    return worktree;
  }

  async close(): Promise<void> {
    await this.shell.close();
    await remove(this.folder);
  }
}
