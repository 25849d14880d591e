/** Runs a ShinkaEvolve evaluator, which is a script that writes `metrics.json` and `correct.json`. */
import { z } from 'zod';
import type { Execution, Job } from '../../job.ts';
import type { Launcher } from '../launcher.ts';
import type { Outcome } from '../session.ts';
import { linesOf, misreported, numbersOf, raisedIn, refused, runPeer, scored, textsOf, Values } from './peer.ts';

const Settings = z.object({ arguments: Values.default({}), textFeedback: z.boolean().default(false) });

const Files = z.object({
  correct: z.object({ correct: z.coerce.boolean().catch(false), error: z.unknown().optional() }).nullable(),
  metrics: z
    .object({
      combined_score: z
        .number()
        .or(z.nan())
        .or(z.literal([Infinity, -Infinity]))
        .optional()
        .catch(undefined),
      public: Values.catch({}),
      private: Values.catch({}),
      text_feedback: z.string().or(z.array(z.string())).catch([]),
    })
    .nullable(),
});

const WITHHELD = 'What this evaluator printed is not kept, since it may hold its private metrics.';

function outcomeOf(
  { correct, metrics }: z.infer<typeof Files>,
  textFeedback: boolean,
  raised: string | undefined,
): Outcome {
  const advice = textFeedback ? [metrics?.text_feedback ?? []].flat().filter(Boolean) : [];
  const feedback = [...advice, ...linesOf(textsOf(metrics?.public ?? {}))];
  if (!correct) return refused('The evaluator ended without writing correct.json.', raised);
  if (!correct.correct)
    return refused(String(correct.error || 'The evaluator found the program incorrect.'), raised, feedback);
  if (metrics?.combined_score === undefined)
    return misreported('it wrote no number as combined_score in metrics.json.');
  return scored(
    metrics.combined_score,
    { ...numbersOf(metrics.public), ...numbersOf(metrics.private, 'private.') },
    feedback,
  );
}

export async function executeShinka(launcher: Launcher, job: Job, problem: string): Promise<Execution> {
  const { data: settings, error } = Settings.safeParse(job.params);
  if (!settings) return { ...misreported(`its params are wrong. ${z.prettifyError(error)}`), logs: '', trace: [] };
  const execution = await runPeer(launcher, job, problem, { setup: { arguments: settings.arguments } });
  if (!('returned' in execution)) return execution;
  const { logs, returned } = execution;
  const { data: files } = Files.safeParse(returned);
  if (!files) return { ...misreported('metrics.json and correct.json must each hold an object.'), logs, trace: [] };
  const hasSecrets = logs !== '' && Object.keys(files.metrics?.private ?? {}).length > 0;
  return {
    ...outcomeOf(files, settings.textFeedback, raisedIn(logs, job)),
    logs: hasSecrets ? WITHHELD : logs,
    trace: [],
  };
}
