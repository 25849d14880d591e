import { type OxcError, parseSync } from 'oxc-parser';
import { codeTokens, lineAt, nesting, type Token } from './lexer.ts';
import { languageOf, type Program, sourcesOf } from './program.ts';

/** In tokens of unfinished expressions and statements; a bracket counts as several. */
const DEPTH_LIMIT = 2000;
const BRACKET_DEPTH = 4;
const OPERATOR_WORD = /^(?:new|typeof|keyof|void|delete|await|yield|do|else|in|instanceof|extends|class)$/;

/**
 * The first syntax error in a JavaScript or TypeScript file, as `file:line: message`. Other files always pass, and so do
 * those that are in a dialect, such as Flow, in a repository's `seed`.
 */
export function syntaxFault(program: Program, seed?: Program): string | undefined {
  for (const [path, text] of sourcesOf(program)) {
    if (!isScript(path)) continue;
    const deep = tooDeep(path, text);
    if (deep)
      return `${path}:${lineAt(text, deep.start)}: The code is nested too deeply. Split it into shorter statements.`;
    const error = firstError(path, text);
    if (error && !firstError(path, seed?.files[path] ?? ''))
      return `${path}:${lineAt(text, error.labels.at(-1)?.start ?? 0)}: ${error.message}`;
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

/**
 * The parser is native and recursive, so a model that repeats `(` without end would overflow its stack and end the
 * server. This bounds the depth of the tree from above, and returns the token where the bound passes the limit.
 */
function tooDeep(path: string, text: string): Token | undefined {
  if (text.length < DEPTH_LIMIT / BRACKET_DEPTH) return undefined;
  const outer: (typeof level)[] = [];
  let level = { base: 0, tokens: 0, angles: 0, head: false };
  let [previous, complete] = ['', false];
  return codeTokens(path, text).find((token) => {
    const starts =
      token.kind === 'word' && !/^(?:else|catch|finally|while|in|instanceof|as|satisfies)$/.test(token.text);
    if (starts && (previous === ';' || previous === '}' || (token.leads && complete))) level.tokens = level.angles = 0;
    // Commas part the items of a list, but also those of type arguments, which nest without brackets.
    if (token.text === '<') level.angles += 1;
    level.tokens = token.text === ',' || token.text === 'case' ? level.angles * BRACKET_DEPTH : level.tokens + 1;
    complete = token.kind === 'symbol' ? /^(?:\+\+|--)$/.test(token.text) : !OPERATOR_WORD.test(token.text);
    if (nesting(token) > 0) {
      outer.push(level);
      level = {
        base: level.base + level.tokens + BRACKET_DEPTH,
        tokens: 0,
        angles: 0,
        head: /^(?:if|for|while|with)$/.test(previous),
      };
    } else if (nesting(token) < 0) {
      complete = !level.head;
      level = outer.pop() ?? level;
    }
    previous = token.text;
    return level.base + level.tokens > DEPTH_LIMIT;
  });
}
