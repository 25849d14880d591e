import { type OxcError, parseSync } from 'oxc-parser';
import { lineAt } from './lexer.ts';
import { languageOf, type Program, sourcesOf } from './program.ts';

/** The first syntax error in a JavaScript or TypeScript file, as `file:line: message`. Other files always pass. */
export function syntaxFault(program: Program): string | undefined {
  for (const [path, text] of sourcesOf(program)) {
    const error = isScript(path) ? firstError(path, text) : undefined;
    if (error) return `${path}:${lineAt(text, error.labels.at(-1)?.start ?? 0)}: ${error.message}`;
  }
  return undefined;
}

export function isScript(path: string): boolean {
  return ['typescript', 'javascript'].includes(languageOf(path));
}

function firstError(path: string, text: string): OxcError | undefined {
  const errorAs = (sourceType: 'module' | 'commonjs'): OxcError | undefined =>
    parseSync(path, text, { sourceType, showSemanticErrors: true }).errors.find(({ severity }) => severity === 'Error');
  const error = errorAs('module');
  return error && errorAs('commonjs') && error;
}
