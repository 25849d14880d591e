import type { Data } from 'ramify/evaluator';

export interface Example {
  /** Its row, from 1. */
  name: string;
  input: string;
  label: string;
}

const SAMPLE = 'sample-messages.csv';

/** With more labels than this, they are free answers, and a list of them would give those away. */
const MOST_LABELS = 30;

/** FNV-1a. It shuffles a sorted table, in the same way for every version of the problem. */
function hashOf(text: string): number {
  return [...text].reduce((hash, letter) => Math.imul(hash ^ (letter.codePointAt(0) ?? 0), 16777619) >>> 0, 2166136261);
}

/** Any other table takes the place of the sample. */
function tableIn(data: Data): string {
  const tables = data.list().filter((name) => /\.[ct]sv$/i.test(name));
  const [path, ...others] = tables.length > 1 ? tables.filter((name) => name !== SAMPLE) : tables;
  if (!path) throw new Error('Put a CSV file in data/.');
  if (others.length > 0) throw new Error(`Keep only one of these in data/: ${[path, ...others].join(', ')}.`);
  return path;
}

/** The rows that have a label. Of equal inputs only the first counts, so that none is in both splits. */
export function readExamples(data: Data, target: string | null): Example[] {
  const path = tableIn(data);
  const rows = data.csv(path);
  const columns = Object.keys(rows[0] ?? {});
  const column = target ?? columns.at(-1) ?? '';
  const inputs = columns.filter((name) => name !== column);
  if (!columns.includes(column) || inputs.length === 0)
    throw new Error(
      `data/${path} needs an input, and the labels that params.target names. It has: ${columns.join(', ')}.`,
    );
  const examples = new Map<string, Example>();
  for (const [index, row] of rows.entries()) {
    const input = inputs.map((name) => `${inputs.length > 1 ? `${name}: ` : ''}${row[name] ?? ''}`).join('\n');
    const label = String(row[column] ?? '');
    if (label && !examples.has(input)) examples.set(input, { name: `row ${index + 1}`, input, label });
  }
  if (examples.size < 4) throw new Error(`data/${path} needs at least 4 different examples with a label.`);
  return [...examples.values()].sort((a, b) => hashOf(a.input) - hashOf(b.input));
}

/** Empty where the answers are free. */
export function labelsOf(examples: Example[]): string[] {
  const labels = [...new Set(examples.map(({ label }) => label))].sort();
  return labels.length <= Math.min(MOST_LABELS, examples.length / 2) ? labels : [];
}
