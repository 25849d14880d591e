/**
 * An agent gets a new home folder for each turn. The user's own holds its earlier sessions, which may show the
 * evaluator, and settings that would run commands outside the sandbox if it could write them.
 */
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isWithin } from '../../../worker/process/confinement.ts';
import type { Environment } from '../../config.ts';
import { parseJson } from '../../models/lenient.ts';
import { textIn, writeFiles } from './folder.ts';
import type { Kind } from './table.ts';

/** The variables by which users move a folder out of their home. */
const MOVED_BY = {
  '.claude': 'CLAUDE_CONFIG_DIR',
  '.codex': 'CODEX_HOME',
  '.config': 'XDG_CONFIG_HOME',
  '.local/share': 'XDG_DATA_HOME',
  '.local/state': 'XDG_STATE_HOME',
};

/** A value that stands under a name such as `apiKey` or `refresh_token`. */
const SECRET = /(?:key|token|secret|access|refresh)"?\s*[:=]\s*"?([\w.~+/=-]{16,})/gi;

interface Lent {
  name: string;
  path: string;
  text: string;
}

function find(names: string[], env: Environment): Lent[] {
  return names.flatMap((name) => {
    const [folder = '', variable = ''] = Object.entries(MOVED_BY).find(([each]) => isWithin(name, [each])) ?? [];
    const path = env[variable] ? join(env[variable], name.slice(folder.length)) : join(homedir(), name);
    return existsSync(path) ? { name, path, text: readFileSync(path, 'utf8') } : [];
  });
}

export class Home {
  readonly #logins: Lent[];
  readonly #settings: Lent[];

  /** Version managers look for their `toolchains` in the home folder. */
  constructor(
    readonly path: string,
    kind: Kind,
    env: Environment,
    toolchains: string[],
  ) {
    [this.#logins, this.#settings] = [find(kind.logins, env), find(kind.settings, env)];
    writeFiles(path, Object.fromEntries(this.#settings.map(({ name, text }) => [name, text])), 0o600);
    for (const login of this.#logins) this.#link(login.name, login.path);
    for (const folder of toolchains.filter((each) => isWithin(each, [homedir()])).sort())
      this.#link(relative(homedir(), folder), folder);
  }

  get logins(): string[] {
    return this.#logins.map(({ path }) => path);
  }

  get secrets(): string[] {
    const texts = [...this.#logins, ...this.#settings].map(({ text }) => text);
    return texts.flatMap((text) => [...text.matchAll(SECRET)].map(([, secret = '']) => secret));
  }

  /** A renewal ends the old login. An agent that saves one by renaming has replaced our link, and not the user's file. */
  keepRenewals(): void {
    for (const { name, path, text } of this.#logins) {
      const renewed = textIn(join(this.path, name));
      if (renewed && renewed !== text && parseJson(renewed)) writeFileSync(path, renewed);
    }
  }

  #link(name: string, target: string): void {
    const path = join(this.path, name);
    if (existsSync(path)) return;
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(target, path);
  }
}
