/** Compiled and run beside an installed package, to check its exports. It reads what `ramify run --json` printed. */
import { readFileSync } from 'node:fs';
import { ApiError, Client, type Search } from 'ramify';
import type { Context, Verdict } from 'ramify/evaluator';

export function evaluate(_program: unknown, context: Context): Verdict {
  return { score: context.random() };
}

const search = JSON.parse(readFileSync(0, 'utf8')) as Search;
if (search.status !== 'completed' || search.usage.candidates !== 20) throw new Error(JSON.stringify(search));
if (typeof new Client().search !== 'function' || !(new ApiError('', 0) instanceof Error)) throw new Error('No client');
