/** Some faults come with no stack, since nothing threw. Their likely lines are found in the text. */
import type { Problem } from './problem.ts';

type Source = [path: string, text: string];

const DEFINITION = String.raw`\b(function\*?|def|const|let|var)\s+`;
const ANY_EXPORT = /^(export\b|def\s)/m;
const RETURN = /\breturn\b(?![^\n]*\b(score|invalid)['"]?\s*[:,}])[^\n]*[{(]/;

/** `file:line` of the first of the patterns that occurs. */
function placeOf([path, text]: Source, ...patterns: RegExp[]): string | undefined {
  const index = patterns.map((pattern) => text.search(pattern)).find((found) => found >= 0);
  return index === undefined ? undefined : `${path}:${text.slice(0, index).split('\n').length}`;
}

const definitionOf = (name: string): RegExp => new RegExp(String.raw`${DEFINITION}${name}\b`);

/** A sentence on where to look for the cause of the seed's error, or nothing. */
export function whereToLook(error: string, { harness, seed }: Problem): string {
  const evaluator: Source = [harness.evaluator, String(harness.files[harness.evaluator] ?? '')];
  const program: Source = [seed.entry, seed.files[seed.entry] ?? ''];
  const see = (...places: (string | undefined)[]): string =>
    places.some(Boolean) ? `See ${places.filter(Boolean).join(' and ')}.` : '';

  if (/must (export a function named "|define )evaluate/.test(error))
    return see(placeOf(evaluator, definitionOf('evaluate'), ANY_EXPORT, new RegExp(DEFINITION)));
  if (/"score" in its result is wrong/.test(error)) {
    const [path, text] = evaluator;
    // What stands above `evaluate` is blanked, so that the returns of its helpers are passed over.
    const start = Math.max(0, text.search(definitionOf('evaluate')));
    const body = text.slice(0, start).replace(/.+/g, '') + text.slice(start);
    return see(placeOf([path, body], RETURN, definitionOf('evaluate')));
  }
  const [, field] = /"(\w+)[^"]*" in its result is wrong/.exec(error) ?? [];
  if (field) return see(placeOf(evaluator, new RegExp(String.raw`\b${field}['"]?\s*[:,}]`)));
  if (/its result is wrong/.test(error)) return see(placeOf(evaluator, definitionOf('evaluate')));

  const [, wanted] = /The program (?:must export "|does not define )(\w+)/.exec(error) ?? [];
  if (!wanted) return '';
  const unexported = placeOf(program, definitionOf(wanted));
  // Either file may have the name wrong.
  return unexported
    ? see(unexported)
    : see(
        placeOf(evaluator, new RegExp(String.raw`[.'"]${wanted}\b`), new RegExp(String.raw`\b${wanted}\b`)),
        placeOf(program, ANY_EXPORT),
      );
}
