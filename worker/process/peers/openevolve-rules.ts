/** How OpenEvolve turns metrics into a score, and how we tell its failures from scores of 0. */
import { mean } from '../../statistics.ts';
import { isValues, numbersOf, textsOf, type Values } from './peer.ts';

export interface Report {
  metrics: Values;
  artifacts: Values;
}

const FLAG = /^(validity|valid|is_valid|runs_successfully|compile_success|stage\d_passed)$/;
const COMPLAINTS = ['error', 'error_message', 'exception', 'validation_errors', 'error_type', 'traceback'];

/** Evaluators also put `metrics` and `artifacts` inside a plain dict, where they mean the same. */
export function reportOf({ metrics: given, artifacts: beside }: Report): Report {
  const { metrics, artifacts, ...rest } = given;
  return {
    metrics: { ...rest, ...(isValues(metrics) ? metrics : metrics !== undefined && { metrics }) },
    artifacts: { ...(isValues(artifacts) ? artifacts : artifacts !== undefined && { artifacts }), ...beside },
  };
}

/** Later stages overwrite earlier ones. Booleans become numbers, and `error` is dropped. */
export function merge(earlier: Report, later: Report): Report {
  const { error, ...numbers } = { ...numbersOf(earlier.metrics), ...numbersOf(later.metrics) };
  return {
    metrics: { ...textsOf(later.metrics), ...numbers },
    artifacts: { ...earlier.artifacts, ...later.artifacts },
  };
}

function combinedScore({ combined_score: value }: Values): number | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  return typeof value === 'string' && value.trim() !== '' && !Number.isNaN(Number(value)) ? Number(value) : undefined;
}

const COMBINED = 'combined_score';

/** Starts the line of feedback that names the metrics of a mean. */
export const MEAN_OF = 'The score is the mean of ';

/** The metrics whose mean is the score: `combined_score` alone, or else the numbers that are not features. */
export function scoredNames(metrics: Values, featureDimensions: string[]): string[] {
  if (combinedScore(metrics) !== undefined) return [COMBINED];
  const numbers = Object.keys(metrics).filter(
    (name) => typeof metrics[name] === 'number' && !Number.isNaN(metrics[name]),
  );
  const unfeatured = numbers.filter((name) => !featureDimensions.includes(name));
  return unfeatured.length > 0 ? unfeatured : numbers;
}

function valueOf(metrics: Values, name: string): number | undefined {
  return name === COMBINED ? combinedScore(metrics) : numbersOf({ value: metrics[name] }).value;
}

export function missingFrom(metrics: Values, names: string[]): string[] {
  return names.filter((name) => valueOf(metrics, name) === undefined);
}

export function scoreOf(metrics: Values, names: string[]): number {
  return mean(names.map((name) => valueOf(metrics, name) ?? NaN));
}

/** Says how a score was made, unless it is the evaluator's own. */
export function ruleText(names: string[]): string[] {
  return names.includes(COMBINED) ? [] : [`${MEAN_OF}${names.join(', ')}.`];
}

/** What a stage's threshold is compared with. */
export function gateOf(metrics: Values): number {
  const { error, ...numbers } = numbersOf(metrics);
  return combinedScore(metrics) ?? mean(Object.values(numbers));
}

function textOf(value: unknown): string | undefined {
  const text = Array.isArray(value) ? value.join('\n') : value;
  return typeof text === 'string' && !/^(none)?$/i.test(text.trim()) ? text : undefined;
}

/**
 * Why one stage's report is a failure, if it is. An `error` in words always is. Other signs count only beside a
 * score of 0 or less, and zeros alone are none: they may be a valid program's true score.
 */
export function complaintOf({ metrics, artifacts }: Report): string | undefined {
  const said = COMPLAINTS.flatMap((name) => textOf(metrics[name]) ?? textOf(artifacts[name]) ?? [])[0];
  if (textOf(metrics.error)) return said;
  const names = Object.keys(metrics);
  if (metrics.error === true || (names.length === 1 && metrics.error === 0))
    return said ?? 'The evaluator reported an error.';
  if (gateOf(metrics) > 0 && combinedScore(metrics) !== undefined) return undefined;
  if (metrics.timeout === true) return 'The evaluator reported a timeout.';
  const flag = names.find((name) => FLAG.test(name) && (metrics[name] === 0 || metrics[name] === false));
  return (gateOf(metrics) > 0 ? undefined : said) ?? (flag && `The evaluator reported ${flag} = ${metrics[flag]}.`);
}
