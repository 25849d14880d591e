import { z } from 'zod';
import { type Folder, sole, textOf } from '../layout.ts';
import { type Config, type Imported, LONGEST_SECONDS, MEMORY_MB, preferring } from './config.ts';

const DEFAULT_TIMEOUT = 300;
const DEFAULT_THRESHOLDS = [0.5, 0.75, 0.9];
const DEFAULT_DIMENSIONS = ['complexity', 'diversity'];

/** Dimensions that OpenEvolve computes itself. Any other is a metric. */
const COMPUTED_DIMENSIONS = [...DEFAULT_DIMENSIONS, 'score', 'combined_score'];

/** The task text may be the name of a template in `template_dir`, which holds `system_message.txt` by default. */
function taskOf(folder: Folder, config: Config): string | undefined {
  const given = (section: string): string | undefined =>
    config.take(`${section}.system_message`, z.string(), 'description');
  const message = given('prompt') ?? given('llm') ?? 'system_message';
  if (!/^\w+_\w+$/.test(message)) return message;
  const template = [...folder.keys()].find((path) => path.endsWith(`/${message}.txt`));
  if (template) config.remarks.push(`Mapped ${template} to description.`);
  return template && textOf(folder, template);
}

function seedOf(folder: Folder): string | undefined {
  const usual = preferring(folder, /^init(ial)?_program\.\w+$/);
  const found = usual.length > 0 ? usual : preferring(folder, /^initial(_\w+)?\.(?!ya?ml$|json$)\w+$/);
  return sole(found, 'initial program');
}

export function importOpenEvolve(folder: Folder, config: Config): Imported | undefined {
  const evaluator = preferring(folder, /^evaluator\.py$/, /^evaluator_\w+\.py$/, /^eval(uate)?\.py$/).find(
    (path) => path === 'evaluator.py' || /^def evaluate\(\s*\w*(path|file)/m.test(textOf(folder, path)),
  );
  const seed = evaluator && seedOf(folder);
  if (!evaluator || !seed) return undefined;
  config.load(
    folder,
    preferring(folder, /^config\.ya?ml$/, /^[\w.-]*config[\w.-]*\.ya?ml$/, /^configs\/[^/]+\.ya?ml$/),
  );

  const description = taskOf(folder, config);
  const candidates = config.take('max_iterations', z.int().nonnegative(), 'search.candidates');
  const timeout = config.take('evaluator.timeout', z.number().positive(), 'limits.seconds') ?? DEFAULT_TIMEOUT;
  const cascade = config.take('evaluator.cascade_evaluation', z.union([z.boolean(), z.stringbool()]), 'params.cascade');
  const thresholds = config.take('evaluator.cascade_thresholds', z.array(z.number()), 'params.thresholds');
  const dimensions = config.take('database.feature_dimensions', z.array(z.string()), 'params.featureDimensions');

  const stages = cascade === false ? 0 : new Set(textOf(folder, evaluator).match(/\bevaluate_stage[123]\b/g)).size;
  if (stages > 1) config.remarks.push(`The time limit covers all ${stages} stages, each with ${timeout} s.`);
  for (const name of dimensions?.filter((name) => !COMPUTED_DIMENSIONS.includes(name)) ?? [])
    config.remarks.push(
      `"${name}" spans a grid only once its range is known: add "features: { ${name}: { min, max } }".`,
    );
  config.remarks.push('As in OpenEvolve, code outside the evolve blocks may change. "enforceBlocks: true" forbids it.');

  return {
    format: 'openevolve',
    seed,
    evaluator,
    description,
    limits: { seconds: Math.min(LONGEST_SECONDS, timeout * Math.max(1, stages)), memoryMb: MEMORY_MB },
    params: {
      cascade: cascade ?? true,
      thresholds: thresholds ?? DEFAULT_THRESHOLDS,
      featureDimensions: dimensions ?? DEFAULT_DIMENSIONS,
    },
    enforceBlocks: false,
    search: candidates ? { candidates } : {},
  };
}
