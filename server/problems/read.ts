import { posix } from 'node:path';
import { z } from 'zod';
import type { Files, Harness, Program } from '../../worker/job.ts';
import { PACKAGES_FILE, type Packages, packagesIn } from '../../worker/packages.ts';
import { isProse } from '../../worker/prose.ts';
import { Refusal } from '../errors.ts';
import { hashOfFiles } from '../hash.ts';
import { codeOf, languageOf, withFile } from '../programs/program.ts';
import { isScript } from '../programs/syntax.ts';
import { decodeFile } from './decode.ts';
import { findProgram, type Folder, matching, missing, namedPath, programAt, sole, stemOf, textOf } from './layout.ts';
import { leftoversIn } from './leftovers.ts';
import { Allowance } from './limits.ts';
import { EXTENDS_FILE, isLitter, sift } from './litter.ts';
import type { Manifest } from './manifest.ts';
import { bySafePath, inside, listed, wrapperOf } from './paths.ts';
import { importFolder } from './peers/import.ts';
import { redacted } from './peers/redact.ts';
import type { Problem } from './problem.ts';
import { withinLimits } from './program.ts';
import { readManifest } from './settings.ts';

const MANIFEST_FILE = /^problem\.(ya?ml|json)$/;
const EVALUATOR_FILE = /^evaluate\.(ts|js|mjs|cjs|py)$/;

/** Importing scikit-learn takes most of what an isolate is given. */
const PYTHON_LIMITS = { memoryMb: 1024 };

/** The same files, however they were saved and packed. */
function tidied(raw: Files): { folder: Folder; wrapper: string } {
  const given = bySafePath(Object.entries(raw).filter(([path]) => !isLitter(path) && !/[\\/]$/.test(path)));
  const wanted = sift([...given.keys()]);
  const wrapper = wrapperOf([...wanted]);
  const files = [...inside(given, wrapper)].filter(([path]) => wanted.has(wrapper + path));
  const allowance = new Allowance();
  for (const [path, content] of files) allowance.spend(path, Buffer.byteLength(content));
  files.sort(([a], [b]) => (a < b ? -1 : 1));
  return { folder: new Map(files.map(([path, content]) => [path, decodeFile(path, content)])), wrapper };
}

/** The folder as it is stored, with a manifest: its own, or one made from another tool's settings. */
function withManifest(folder: Folder, name: string, notes: string[]): { folder: Folder; manifest: Manifest } {
  if (folder.has(EXTENDS_FILE))
    throw new Refusal(
      `This folder lacks the files that ${EXTENDS_FILE} stands for. Get a whole copy with "ramify init".`,
    );
  const path = sole(matching(folder, MANIFEST_FILE), 'manifest');
  if (path) {
    const manifest = readManifest(path, textOf(folder, path), folder.has('evaluate.py') ? PYTHON_LIMITS : {});
    return { folder: manifest.format === 'ramify' ? folder : redacted(folder, notes), manifest };
  }
  const imported = importFolder(folder, name, notes);
  if (imported) return withManifest(imported, name, notes);
  const fix =
    'Put one, with a name and a description, at the top of the folder; "ramify init" writes an example. Without it, ' +
    'a folder needs initial_program.* and evaluator.py (OpenEvolve), or initial.* and evaluate.py (ShinkaEvolve).';
  throw missing(folder, 'problem.yaml', ['problem', 'manifest'], fix);
}

function textsIn(folder: Folder, path: string): Record<string, string> {
  return Object.fromEntries([...inside(folder, path).keys()].map((name) => [name, textOf(folder, path + name)]));
}

/** The editable files, as a runner packed them. Only the repository's own tools can say whether they are sound. */
function repositorySeed(folder: Folder): Program {
  const files = textsIn(folder, 'seed/');
  const [entry] = Object.keys(files);
  if (entry === undefined)
    throw new Refusal('This problem is a repository, which only a runner can submit. Type "ramify run" in its folder.');
  return withinLimits({ entry, files }, 'What "edit" matches');
}

function seedOf(folder: Folder, { seed, enforceBlocks, repository }: Manifest): Program {
  if (repository) return repositorySeed(folder);
  const path = seed === undefined ? findProgram(folder, 'seed') : namedPath(folder, 'seed', seed);
  if (path) return programAt(folder, path, { checkMarkers: enforceBlocks });
  const fix =
    'Name the program to start from seed.ts, seed.js, seed.py or seed.md, or give its path as "seed" in problem.yaml.';
  throw missing(folder, 'seed', ['seed', 'initial', 'program', 'solution'], fix);
}

function evaluatorOf(folder: Folder, { evaluator }: Manifest): string {
  const path =
    evaluator === undefined
      ? sole(matching(folder, EVALUATOR_FILE), 'evaluator')
      : namedPath(folder, 'evaluator', evaluator);
  const fix = 'Name it evaluate.ts, evaluate.js or evaluate.py, or give its path as "evaluator" in problem.yaml.';
  if (!path) throw missing(folder, 'evaluator', ['eval', 'evaluate', 'score'], fix);
  if (!isScript(path) && languageOf(path) !== 'python')
    throw new Refusal(`${path} cannot be the evaluator. Name a file in TypeScript, JavaScript or Python.`);
  // Reading it as a program finds its syntax errors.
  programAt(folder, path, { checkMarkers: false });
  return path;
}

function checkLanguages(program: Program, evaluator: string, { build, format }: Manifest): void {
  const { entry } = program;
  if (isScript(evaluator) && (build || format !== 'ramify'))
    throw new Refusal(`"${build ? 'build' : 'format'}" in problem.yaml needs a Python evaluator. Write evaluate.py.`);
  if (build || format !== 'ramify' || isProse(entry)) return;
  if (isScript(evaluator) ? isScript(entry) : languageOf(entry) === 'python') return;
  const fix =
    isScript(entry) || languageOf(entry) === 'python'
      ? 'Write both in TypeScript or JavaScript, or both in Python.'
      : 'A compiled program needs evaluate.py, and "build: { command: ... }" in problem.yaml.';
  throw new Refusal(`${evaluator} cannot call ${entry}, which is in another language. ${fix}`);
}

/** `seeds/NAME.EXT` takes the place of the seed's entry file, and `seeds/NAME/` is a whole program. */
function furtherSeeds(folder: Folder, seed: Program, manifest: Manifest, notes: string[]): Record<string, Program> {
  const seeds = new Map<string, Program>();
  for (const name of new Set([...inside(folder, 'seeds/').keys()].map((path) => path.replace(/\/.*/s, '/')))) {
    const isFolder = name.endsWith('/');
    if (!isFolder && posix.extname(name) !== posix.extname(seed.entry) && !(isScript(name) && isScript(seed.entry))) {
      notes.push(`seeds/${name} is left out, as it is not in the language of ${seed.entry}.`);
      continue;
    }
    const program = programAt(folder, `seeds/${name}`, { checkMarkers: manifest.enforceBlocks });
    const label = isFolder ? name.slice(0, -1) : posix.parse(name).name;
    if (seeds.has(label)) throw new Refusal(`The seed "${label}" is ambiguous: seeds/ has it twice. Rename one.`);
    const needsOwnName = isFolder || (languageOf(name) === 'typescript' && languageOf(seed.entry) === 'javascript');
    seeds.set(label, needsOwnName ? program : withFile(seed, seed.entry, codeOf(program)));
  }
  return Object.fromEntries(seeds);
}

function promptsOf(folder: Folder): Record<string, string> {
  const prompts = new Map<string, string>();
  for (const path of matching(folder, /^prompts\/[^/]+$/)) {
    const name = stemOf(path);
    if (prompts.has(name)) throw new Refusal(`The prompt "${name}" is ambiguous: prompts/ has it twice. Keep one.`);
    prompts.set(name, textOf(folder, path));
  }
  return Object.fromEntries(prompts);
}

function referencesOf(folder: Folder, notes: string[]): Record<string, string> {
  const documents = [...inside(folder, 'references/')].flatMap(([path, content]) => {
    if (typeof content === 'string') return [[path, content] as const];
    notes.push(`references/${path} is left out, as it is not text. Save it as Markdown or plain text.`);
    return [];
  });
  return Object.fromEntries(documents);
}

const BundledPackages: z.ZodType<Packages> = z.record(
  z.string(),
  z.object({ code: z.string(), forProgram: z.boolean() }),
);

function checkPackages(files: Files): void {
  try {
    BundledPackages.parse(packagesIn(files));
  } catch {
    throw new Refusal(`${PACKAGES_FILE} is damaged. Delete it, and submit the folder with the command line.`);
  }
}

function harnessOf(folder: Folder, hash: string, manifest: Manifest, seed: Program): Harness {
  const { format, limits, timed, build } = manifest;
  const evaluator = manifest.evaluator === 'external' || manifest.repository ? '' : evaluatorOf(folder, manifest);
  if (manifest.ask && (format !== 'ramify' || !evaluator))
    throw new Refusal('"ask" in problem.yaml needs an evaluate(program, context) of its own. Write one, or remove it.');
  const referencePath = format === 'ramify' ? findProgram(folder, 'reference') : undefined;
  const reference = referencePath ? programAt(folder, referencePath, { checkMarkers: false }) : seed;
  for (const program of evaluator ? [seed, reference] : []) checkLanguages(program, evaluator, manifest);
  // In the other formats these folders mean nothing to us, and an evaluator may read them.
  const forSearch = format === 'ramify' ? /^(references|prompts|seeds)\// : /^seeds\/earlier-best\b/;
  const files = Object.fromEntries([...folder].filter(([path]) => path === evaluator || !forSearch.test(path)));
  const runtime = evaluator === '' ? 'external' : isScript(evaluator) ? 'isolate' : 'process';
  if (runtime === 'isolate') checkPackages(files);
  return { hash, runtime, format, evaluator, files, reference, limits, timed, ...(build && { build }) };
}

/**
 * Reads a problem's files, or refuses them with the place of the fault and its fix. `notes` say what was mapped or
 * left out. `options.name` names a problem whose files do not.
 */
export function readProblem(raw: Files, options: { name?: string } = {}): Problem & { notes: string[] } {
  const notes: string[] = [];
  const given = tidied(raw);
  const { folder: whole, manifest } = withManifest(given.folder, options.name || posix.basename(given.wrapper), notes);
  const seed = seedOf(whole, manifest);
  const leftovers = manifest.repository ? [] : leftoversIn(whole, manifest, seed);
  const seeds = new Set([...whole].flatMap(([path, content]) => (path.startsWith('seeds/') ? [content] : [])));
  const lost = leftovers.filter((path) => !seeds.has(whole.get(path) ?? ''));
  if (lost.length > 0)
    notes.push(`Left out, as nothing refers to them: ${listed(lost)}. A program to start from belongs in seeds/.`);
  const folder = new Map([...whole].filter(([path]) => !leftovers.includes(path)));
  const files = Object.fromEntries(folder);
  const hash = hashOfFiles(files);
  return {
    hash,
    files,
    manifest,
    seed,
    harness: harnessOf(folder, hash, manifest, seed),
    seeds: furtherSeeds(folder, seed, manifest, notes),
    prompts: manifest.format === 'ramify' ? promptsOf(folder) : {},
    readOnly: manifest.repository ? textsIn(folder, 'read/') : {},
    references: referencesOf(folder, notes),
    notes,
  };
}
