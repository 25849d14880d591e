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

/** Undefined where the metrics hold no number. */
export function scoreOf(metrics: Values, featureDimensions: string[]): number | undefined {
  const numbers = Object.entries(metrics).filter(([, value]) => typeof value === 'number' && !Number.isNaN(value));
  const unfeatured = numbers.filter(([name]) => !featureDimensions.includes(name));
  const counted = (unfeatured.length > 0 ? unfeatured : numbers).map(([, value]) => Number(value));
  return combinedScore(metrics) ?? (counted.length > 0 ? mean(counted) : undefined);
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
