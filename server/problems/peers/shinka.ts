import { z } from 'zod';
import { type Folder, textOf } from '../layout.ts';
import { megabytes, PROBLEM_LIMITS, tooLarge } from '../limits.ts';
import { type Config, type Imported, located, LONGEST_SECONDS, MEMORY_MB, preferring } from './config.ts';
import { Script } from './python.ts';

/** ShinkaEvolve waits for ever where no time is given. */
const DEFAULT_SECONDS = 1800;

/** The order in which ShinkaEvolve picks among several initial programs. */
const LANGUAGES = ['py', 'go', 'sv', 'jl', 'rs', 'cpp', 'cc', 'cxx', 'cu', 'swift', 'json', 'f\\d+', '\\w+'];

/** Each section has several spellings in YAML, and a class in Python. */
const SECTIONS = {
  evo: /^(evo(_config)?|EvolutionConfig)$/,
  db: /^(db(_config)?|DatabaseConfig)$/,
  job: /^(job|\w*job_config|\w*JobConfig)$/,
};

/** `HH:MM:SS`, with days in front as Slurm has them. */
const Duration = z
  .string()
  .regex(/^(\d+-)?\d+:\d+:\d+$/, 'write it as "HH:MM:SS"')
  .transform((text) => {
    const [seconds = 0, minutes = 0, hours = 0, days = 0] = text.split(/[-:]/).map(Number).reverse();
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
  });

const Flag = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const Arguments = z.record(z.string(), z.union([Flag, z.array(Flag)], 'write it as a plain literal'));

function sectionOf(name: string): string | undefined {
  return Object.entries(SECTIONS).find(([, spelling]) => spelling.test(name))?.[0];
}

function loadScript(folder: Folder, file: string, config: Config): Script {
  const source = textOf(folder, file);
  if (source.length > PROBLEM_LIMITS.yamlBytes)
    throw tooLarge(file, megabytes(PROBLEM_LIMITS.yamlBytes), 'Put large data in a file of its own.');
  const script = new Script(source);
  for (const { owner, key, value } of script.bindings) {
    const section = sectionOf(owner);
    if (section) config.set(`${section}.${key}`, value, file);
    else if (owner.endsWith('Runner') && !sectionOf(key)) config.set(key, value, file);
  }
  return script;
}

/** Where the task text reaches its setting by a way that cannot be followed, its variable's name gives it away. */
function likelyTask(script: Script | undefined): string | undefined {
  const named = [...(script?.variables ?? [])].filter(([name]) => /sys_?msg|system_(message|prompt)/i.test(name));
  return named.map(([, value]) => value).find((value) => typeof value === 'string');
}

export function importShinka(folder: Folder, config: Config): Imported | undefined {
  const seeds = preferring(folder, ...LANGUAGES.map((extension) => new RegExp(`^initial\\.${extension}$`)));
  const [launcher] = preferring(folder, /^run_evo\w*\.py$/);
  const isFunction = (path: string): boolean => /^def evaluate\(\s*program\s*[,:)]/m.test(textOf(folder, path));
  if (!launcher && (!seeds[0] || !folder.has('evaluate.py') || isFunction('evaluate.py'))) return undefined;
  if (!launcher && folder.has('evaluator.py') && !textOf(folder, 'evaluate.py').includes('results_dir'))
    return undefined;

  const launch = launcher ? textOf(folder, launcher) : '';
  const files = preferring(folder, /^config\.ya?ml$/, /^[^/]+\.ya?ml$/).filter((path) =>
    /^(evo|db|job)(_config)?:/m.test(textOf(folder, path)),
  );
  const rank = (path: string): number => (path.startsWith('config.') ? 0 : launch.includes(path) ? 1 : 2);
  files.sort((a, b) => rank(a) - rank(b));
  config.load(folder, files, (name) => sectionOf(name) ?? name);
  const script = launcher ? loadScript(folder, launcher, config) : undefined;

  const seed = located(folder, config.take('evo.init_program_path', z.string(), 'seed')) ?? seeds[0];
  const evaluator = located(folder, config.take('job.eval_program_path', z.string(), 'evaluator')) ?? 'evaluate.py';
  if (!seed || !folder.has(evaluator)) return undefined;

  const candidates = config.take('evo.num_generations', z.int().nonnegative(), 'search.candidates');
  const seconds = config.take('job.time', Duration, 'limits.seconds');
  const dollars = config.take('evo.max_api_costs', z.number(), 'a reminder');
  if (dollars) config.remarks.push(`A problem holds no spending cap: give each search the budget "usd": ${dollars}.`);
  if (!seconds) config.remarks.push(`No time limit is given, so one evaluation may take ${DEFAULT_SECONDS} s.`);
  return {
    format: 'shinka',
    seed,
    evaluator,
    description: config.take('evo.task_sys_msg', z.string(), 'description') ?? likelyTask(script),
    limits: { seconds: Math.min(LONGEST_SECONDS, seconds || DEFAULT_SECONDS), memoryMb: MEMORY_MB },
    params: {
      arguments: config.take('job.extra_cmd_args', Arguments, 'params.arguments') ?? {},
      textFeedback:
        config.take('evo.use_text_feedback', z.union([z.boolean(), z.stringbool()]), 'params.textFeedback') ?? false,
    },
    enforceBlocks: true,
    search: candidates ? { candidates } : {},
  };
}
