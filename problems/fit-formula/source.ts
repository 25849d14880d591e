/** What the text of a formula says: how large it is, and how it reads as an equation. */

const STRING = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const NAME = String.raw`[\p{ID_Start}_$][\p{ID_Continue}$]*`;
const NUMBER = String.raw`(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?`;
const TOKEN = new RegExp(
  String.raw`//.*|/\*[^]*?\*/|x\.${NAME}|x\[(?:${STRING})\]|c\[\d+\]|Math\.\w+|${NUMBER}|${NAME}|${STRING}|\*\*|=>|\S`,
  'gu',
);
const BLOCK = /(?<=EVOLVE-BLOCK-START)[^]*?(?=EVOLVE-BLOCK-END|$)/g;

const isNumber = (token: string): boolean => /^\.?\d/.test(token);

/** Whether the token is an operator with an operand on each side. */
function isBinary(token: string, index: number, tokens: string[]): boolean {
  return /^(?:[-+*/%]|\*\*)$/.test(token) && !/^(?:[-+*/%(,=?:[]|\*\*|=>|return)$/.test(tokens[index - 1] ?? '(');
}

/** The tokens of the evolve blocks, without comments and without guess(), whose numbers are only where the fit starts. */
export function tokensOf(files: Record<string, string>): string[] {
  const texts = Object.values(files);
  const blocks = texts.flatMap((text) => text.match(BLOCK) ?? []);
  const all = (blocks.length > 0 ? blocks : texts).join('\n').match(TOKEN) ?? [];
  const tokens = all.filter((token) => !/^(?:\/[/*]|!$)/.test(token));
  const start = tokens.indexOf('guess');
  if (start < 0) return tokens;
  let depth = 0;
  const length = tokens.slice(start).findIndex((token) => {
    depth += Number('([{'.includes(token)) - Number(')]}'.includes(token));
    return depth === 0 && [';', '}', 'export'].includes(token);
  });
  return tokens.toSpliced(start, length < 0 ? Infinity : length);
}

/** `size` counts variables, numbers and operations. `constants` counts those that are `fitted`, or as good as. */
export function sizeOf(tokens: string[], fitted: number): { size: number; constants: number } {
  const count = (test: (token: string, index: number, all: string[]) => boolean): number => tokens.filter(test).length;
  const isRound = (token: string): boolean => Number.isInteger(2 * Number(token)) && Number(token) <= 16;
  const branches = count((token) => token === '?' || token === 'if');
  // A piece of one of these can mimic almost any curve.
  const pliant = count((token) => /^Math\.(?:sin|cos|tanh)$/.test(token));
  const size = 1 + 2 * count(isBinary) + count((token) => token.startsWith('Math.')) + 2 * pliant + 5 * branches;
  // A loop can use many constants in a few words.
  return {
    size: Math.max(size, 4 * fitted - 3),
    constants: fitted + count((each) => isNumber(each) && !isRound(each)),
  };
}

/** A column's name, in brackets where it would not read as one word. */
export function label(column: string): string {
  return new RegExp(`^${NAME}$`, 'u').test(column) ? column : `[${column.replace(/\s+/g, ' ')}]`;
}

/** The right-hand side, if the formula is a single expression. */
export function equationOf(tokens: string[], constants: number[]): string | undefined {
  const body = tokens.slice(tokens.indexOf('formula'));
  const opening = body.findIndex((token, index) => token === '{' || (token === '=>' && body[index + 1] !== '{'));
  if (body[opening] === '{' && body[opening + 1] !== 'return') return undefined;
  const rest = body.slice(opening + (body[opening] === '{' ? 2 : 1));
  const expression = rest.slice(
    0,
    [...rest, ';'].findIndex((token) => /^[;}]$|^export$/.test(token)),
  );
  if (expression.includes('=>')) return undefined;
  const shown = (value: number): string =>
    value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e6)
      ? String(Number(value.toPrecision(5)))
      : value.toExponential(4).replace(/\.?0*e\+?/, 'e');
  const words = expression.map((token, index) => {
    if (token === '**') return '^';
    if (isBinary(token, index, expression) || token === '?' || token === ':') return ` ${token} `;
    if (token.startsWith('x['))
      return label(
        token
          .slice(3, -2)
          .replace(/\\[nt]/g, ' ')
          .replace(/\\(.)/g, '$1'),
      );
    if (token.startsWith('c[')) return shown(constants[Number(token.slice(2, -1))] ?? NaN);
    return token === ',' ? ', ' : token.replace(/^(?:x|Math)\./, '');
  });
  return words.join('').replace(/([-+]) -(?=\d[\d.e-]*(?![\d.e^-]))/g, (_, sign) => (sign === '+' ? '- ' : '+ '));
}
