import { readFileSync } from 'node:fs';
import { transformSync } from 'oxc-transform';
import { moduleUrl } from '../launch.ts';

/** Joins files of `inside/` into a script whose value is `start`. They share one scope, so their imports can go. */
function bootstrapOf(names: string[], start: string): string {
  const parts = names.map((name) => {
    const url = moduleUrl(`inside/${name}`, import.meta.url);
    const { code } = transformSync(url.pathname, readFileSync(url, 'utf8'));
    return code.replace(/^(import .*|export \{\};|export )/gm, '');
  });
  return `(() => { 'use strict';\n${parts.join('\n')}\nreturn ${start}; })()`;
}

const SHARED = ['protocol', 'values', 'globals', 'modules'];

export const PROGRAM_BOOTSTRAP = bootstrapOf([...SHARED, 'program'], 'startProgram');
export const EVALUATOR_BOOTSTRAP = bootstrapOf([...SHARED, 'blame', 'instance', 'race', 'evaluator'], 'startEvaluator');
