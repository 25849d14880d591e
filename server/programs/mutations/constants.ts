import { editableSpans, type Span } from '../blocks.ts';
import { languageOf, type Program } from '../program.ts';
import { isScript } from '../syntax.ts';
import type { Edit } from './code.ts';
import { STEERS } from './demands.ts';
import { isValue, type Site, sitesIn } from './survey.ts';
import { calleeOf, operatorOf } from './tree.ts';

/** A number written in an evolve block. A sign in front of it is no part of it, so it is never negative. */
export interface Constant extends Span {
  path: string;
  value: number;
  whole: boolean;
  /** It may decide when a loop ends. */
  steers: boolean;
  /** The language would take `2` for another type than `2.0`. */
  needsPoint: boolean;
}

const DECIMAL = /^(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[-+]?\d+)?$/i;

function fromSite({ file, place }: Site): Constant[] {
  const { node, parent, key } = place;
  if (node.type !== 'Literal' || typeof node.value !== 'number' || !DECIMAL.test(node.raw ?? '')) return [];
  const { value, start, end } = node;
  const demand = file.demands.get(place) ?? 0;
  // An index picks a field, and counting starts from 0: neither is a quantity.
  if (!parent || !isValue(place) || key === 'property' || key === 'test' || (demand !== 0 && value === 0)) return [];
  const operator = operatorOf(parent);
  const isExponent = (operator === '**' || calleeOf(parent) === 'Math.pow') && parent.children.at(-1) === place;
  const whole = Number.isInteger(value) && (demand !== 0 || isExponent || /^[!=]==?$/.test(operator));
  return [{ path: file.path, start, end, value, whole, steers: (demand & STEERS) !== 0, needsPoint: false }];
}

const NUMBER = String.raw`(?<![\w$]|(?<!\.)\.)(?<number>(?:\d[\d_]*(?:\.(?![.a-df-z_])[\d_]*)?|\.\d+)(?:e[-+]?\d+)?)(?=(?:[ful]*|_?[fiu](?:\d+|size))(?![\w']|\.\d))`;
const QUOTED = String.raw`"(?:\\[^]|[^"\\\n])*"`;
/** Comments and strings come first, so that the digits in them are passed over. */
const PYTHON = new RegExp(String.raw`#.*|"""[^]*?"""|'''[^]*?'''|${QUOTED}|'(?:\\[^]|[^'\\\n])*'|${NUMBER}`, 'gi');
const C_LIKE = new RegExp(
  String.raw`//.*|/\*[^]*?\*/|#\s*(?:include|pragma).*|${QUOTED}|\x60[^\x60]*\x60|\d+(?:'\d+)+|'(?:\\[^'\n]*|[^'\\])'|${NUMBER}`,
  'gi',
);

function fromTokens(path: string, text: string, spans: Span[]): Constant[] {
  const language = languageOf(path);
  if (language === 'text') return [];
  return [...text.matchAll(language === 'python' ? PYTHON : C_LIKE)].flatMap(({ groups, index: start }) => {
    const digits = groups?.number;
    if (digits === undefined) return [];
    const [end, value] = [start + digits.length, Number(digits.replaceAll('_', ''))];
    const line = text.slice(text.lastIndexOf('\n', start) + 1, start);
    const whole = !/[.e]/i.test(digits);
    const isIndex = /[\w\])]\[-?$/.test(line) && text[end] === ']';
    if (isIndex || (whole && (value === 0 || digits.startsWith('0')))) return [];
    if (!spans.some((span) => span.start <= start && end <= span.end)) return [];
    const steers = /\b(?:for|while)\b|[*/]= *$/.test(line);
    return [{ path, start, end, value, whole, steers, needsPoint: !whole }];
  });
}

/** The numbers that may change: by the syntax tree in JavaScript and TypeScript, and by tokens in other languages. */
export function constantsOf(program: Program, enforceBlocks?: boolean): Constant[] {
  return Object.entries(editableSpans(program, enforceBlocks))
    .flatMap(([path, spans]) => {
      const text = program.files[path] ?? '';
      return isScript(path) ? sitesIn(path, text, spans).flatMap(fromSite) : fromTokens(path, text, spans);
    })
    .filter(({ value }) => value <= Number.MAX_SAFE_INTEGER);
}

/** Keeps a loop's numbers such that it still ends: a step stays above 0, and a rate on its side of 1. */
function bounded({ value, whole, steers }: Constant, wanted: number): number {
  if (whole) return Math.min(Math.max(steers ? 1 : 0, Math.round(wanted)), 4 * value + 4, Number.MAX_SAFE_INTEGER);
  if (!steers) return Math.min(wanted, Number.MAX_SAFE_INTEGER);
  const limit = (value + 1) / 2;
  return value < 1 ? Math.min(Math.abs(wanted), limit) : Math.max(wanted, limit);
}

/** Writes a value in place of a constant, with about `digits` significant digits. */
export function setting(constant: Constant, wanted: number, digits: number): Edit {
  const { path, start, end, whole, steers, needsPoint } = constant;
  const exact = bounded(constant, wanted);
  const short = whole ? exact : Number(exact.toPrecision(digits));
  const value = steers && !whole && short === 1 ? constant.value : short;
  const text = needsPoint && /^-?\d+$/.test(String(value)) ? `${value}.0` : String(value);
  // Only a zero can turn negative, and a bare sign could join the operator before it or bind looser than one after it.
  if (value >= 0) return { path, start, end, text };
  return { path, start, end, text: needsPoint ? ` ${text}` : `(${text})` };
}
