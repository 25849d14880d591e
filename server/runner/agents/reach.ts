/** What an agent gets of this machine: the system, the toolchains and its own program. A problem may lie anywhere else. */
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { assetUrl } from '../../../worker/launch.ts';
import { type Access, findOnPath, isWithin } from '../../../worker/process/confinement.ts';
import { quoted } from '../../../worker/text.ts';
import type { Environment } from '../../config.ts';
import { Refusal } from '../../errors.ts';
import type { AgentSettings } from '../../models/config.ts';
import { environment, existing, privateFolders, toolchains } from '../environment.ts';
import type { Kind } from './table.ts';

const SYSTEM = /^(usr|s?bin|lib\w*|etc|opt|nix|gnu|snap|sys|proc|dev|System|Library|Applications|private)$/;
const CERTIFICATES = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|REQUESTS_CA_BUNDLE)$/;
const WORD = /'([^']*)'|"([^"]*)"|[^\s'";&|<>()]+/g;

export interface Reach extends Pick<Access, 'hidden' | 'readable'> {
  /** A line for the shell. */
  command: string;
  env: Record<string, string>;
  /** The values among those that may be keys. */
  secrets: string[];
}

function isFile(path: string): boolean {
  return existing([path]).length > 0 && statSync(path).isFile();
}

/** A program from npm needs the packages round it. */
function installed(program: string): string[] {
  const real = realpathSync(program);
  return [program, /^.*?\/node_modules(?=\/)/.exec(real)?.[0] ?? real];
}

function locate(path: string, folder: string): string {
  return resolve(folder, path.replace(/^~(?=\/|$)/, homedir()));
}

/** It runs in another folder, so each word that names a file is given its full path. */
function commandOf({ command, agent, folder }: AgentSettings): { command: string; files: string[] } {
  const files: string[] = [];
  const line = (command ?? agent ?? '').replace(WORD, (word: string, single?: string, double?: string, at?: number) => {
    const name = single ?? double ?? word;
    const isProgram = at === 0 && !/[/=$]/.test(name);
    const path = isProgram ? findOnPath(name) : locate(name, folder);
    if (!path || !isFile(path)) {
      if (at === 0 && !/[=$]/.test(name))
        throw new Refusal(
          `There is no program ${path ?? `"${name}" on the PATH`}. Install it, or correct "command" in ramify.yaml.`,
        );
      return word;
    }
    files.push(path);
    return quoted(path);
  });
  return { command: line, files };
}

/** `own` names Ramify's files and the problem's, for where they lie among the system's. */
export function reachOf(settings: AgentSettings, kind: Kind, given: Environment, own: string[]): Reach {
  const unset = settings.env.find((name) => !given[name]);
  if (unset) throw new Refusal(`"${settings.name}" needs the variable ${unset}, which is not set.`);
  const exposed = settings.expose.map((path) => locate(path, settings.folder));
  const absent = exposed.find((path) => existing([path]).length === 0);
  if (absent) throw new Refusal(`There is nothing at ${absent} to expose to "${settings.name}". Check the path.`);
  const wanted = kind.variables(settings.model);
  const passed = Object.entries(given as Record<string, string>).filter(
    ([name]) => wanted.test(name) || CERTIFICATES.test(name) || settings.env.includes(name),
  );
  const { command, files } = commandOf(settings);

  const tops = readdirSync('/', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const others = [...tops.flatMap(({ name }) => (SYSTEM.test(name) ? [] : `/${name}`)), ...privateFolders()];
  const gallery = ['problems', 'recordings'].map((name) => resolve(fileURLToPath(assetUrl(name))));
  const ours = existing([...own, ...gallery])
    .map((path) => realpathSync(path))
    .filter((path) => dirname(path) !== '/');
  const readable = [
    ...toolchains(others).filter((path) => !ours.includes(path)),
    ...[process.execPath, ...files].flatMap(installed),
    ...passed.map(([, value]) => value).filter(isFile),
    ...exposed,
  ];
  const isVisible = (path: string): boolean => !isWithin(path, others) || isWithin(path, readable);
  const hidden = [...others.filter((path) => !isWithin(dirname(path), others)), ...ours.filter(isVisible)];
  // What is in view already may be a link, which cannot be mounted on.
  const isHidden = (path: string): boolean => {
    const nearest = [...hidden, ...readable].filter((folder) => isWithin(dirname(path), [folder]));
    return hidden.includes(path) || hidden.includes(nearest.sort((a, b) => b.length - a.length)[0] ?? '');
  };
  return {
    command,
    hidden: [...new Set(hidden)],
    readable: [...new Set(readable)].filter(isHidden),
    env: { ...environment({ isSetup: false }), ...Object.fromEntries(passed) },
    secrets: passed.flatMap(([name, value]) => (/KEY|TOKEN|SECRET|PASS|AUTH/.test(name) ? value : [])),
  };
}
