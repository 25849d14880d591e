import { foldersOf } from './paths.ts';

/** Names the shared folder that a built-in problem is laid over. */
export const EXTENDS_FILE = '.extends';

const LITTER = [
  // Hidden files: .git, .env, .venv, .ramify, .DS_Store and their like.
  /^\./,
  /^(node_modules|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r)$/i,
  /^~\$|~$|\.(pyc|swp)$|:Zone\.Identifier$/,
  /^(ramify\.ya?ml|id_(rsa|ecdsa|ed25519))$|\.(env|pem|p12|pfx)$/i,
];

/** In `data/`, such a name is more likely a puzzle's answer. */
const SECRET = /^(secrets?|credentials|api[_-]?keys?)\.(json|ya?ml|toml|txt)$|\.key$/i;

/** Tools' leftovers and secrets, by their path alone. They are never read, and never stored. */
export function isLitter(path: string): boolean {
  const steps = path.split(/[\\/]/).filter((step) => !['.', '..', EXTENDS_FILE].includes(step));
  const patterns = steps.includes('data') ? LITTER : [...LITTER, SECRET];
  return steps.some((step) => patterns.some((pattern) => pattern.test(step)));
}

/** Says whether a path is worth reading. */
export type Rule = (path: string) => boolean;

function holdsResults(folder: string, names: ReadonlySet<string>): boolean {
  if (/(^|\/)data\//.test(folder) || [...names].some((name) => /^(evaluat(e|or)|problem)\./.test(name))) return false;
  return (
    /(^|\/)openevolve_output[^/]*\/$/.test(folder) ||
    (names.has('best') && names.has('checkpoints')) ||
    ['programs.sqlite', 'evolution_db.sqlite'].some((name) => names.has(name))
  );
}

/** What to read inside a folder, by what it holds: nothing of an environment or a database, and the best of a run. */
export function ruleFor(folder: string, names: ReadonlySet<string>): Rule {
  if (['pyvenv.cfg', 'conda-meta', 'PG_VERSION'].some((name) => names.has(name))) return () => false;
  if (!holdsResults(folder, names)) return () => true;
  return (path) => /^best(\/(best_program|main)\.\w+)?$/.test(path.slice(folder.length));
}

/** The paths that are worth reading. */
export function sift(paths: readonly string[]): Set<string> {
  const listings = new Map<string, Set<string>>();
  const candidates = paths.filter((path) => !isLitter(path));
  for (const path of candidates) {
    const steps = path.split('/');
    foldersOf(path).forEach((folder, depth) =>
      listings.set(folder, (listings.get(folder) ?? new Set<string>()).add(steps[depth] ?? '')),
    );
  }
  const rules = new Map([...listings].map(([folder, names]) => [folder, ruleFor(folder, names)]));
  return new Set(candidates.filter((path) => foldersOf(path).every((folder) => rules.get(folder)?.(path))));
}
