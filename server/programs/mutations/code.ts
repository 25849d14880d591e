import MagicString from 'magic-string';
import { clip } from '../../../worker/text.ts';
import type { Span } from '../blocks.ts';
import { type Program, withFile } from '../program.ts';
import type { Site, Survey } from './survey.ts';
import { operatorOf, type Place } from './tree.ts';

/** An expression as text, with how tightly it binds, so that it gets parentheses only where it needs them. */
export interface Code {
  text: string;
  rank: number;
}

export interface Edit extends Span {
  path: string;
  text: string;
}

const LEVELS = [
  ',',
  '=',
  '?:',
  '||',
  '&&',
  '|',
  '^',
  '&',
  '== != === !==',
  '< > <= >= in instanceof as',
  '<< >> >>>',
  '+ -',
  '* / %',
  '**',
  'unary',
  'atom',
];
const RANKS = new Map(LEVELS.flatMap((level, rank) => level.split(' ').map((operator) => [operator, rank] as const)));

/** `??` may not stand bare beside `||` or `&&`, so it counts as loose from outside and tight from inside. */
function rankOf(operator: string): number {
  return RANKS.get(operator === '??' ? '?:' : operator) ?? 0;
}

/** The lowest ranks that may stand bare to the left and to the right of an operator. */
function slotsOf(operator: string): [left: number, right: number] {
  if (operator === '??') return [rankOf('|'), rankOf('|')];
  if (operator === '**') return [rankOf('atom'), rankOf('**')];
  return [rankOf(operator), rankOf(operator) + 1];
}

function fitted({ text, rank }: Code, slot: number): string {
  return rank < slot ? `(${text})` : text;
}

export function atom(text: string): Code {
  return { text, rank: rankOf(text.startsWith('-') ? 'unary' : 'atom') };
}

export function binary(left: Code, operator: string, right: Code): Code {
  const slots = slotsOf(operator);
  return { text: `${fitted(left, slots[0])} ${operator} ${fitted(right, slots[1])}`, rank: rankOf(operator) };
}

export function negated(code: Code): Code {
  if (code.rank === rankOf('*') && /^[\d.]+ [*/] /.test(code.text)) return { ...code, text: `-${code.text}` };
  return { text: `-${fitted(code, rankOf('atom'))}`, rank: rankOf('unary') };
}

export function math(name: string, ...values: Code[]): Code {
  return atom(`Math.${name}(${values.map((value) => fitted(value, rankOf('='))).join(', ')})`);
}

export function choice(test: Code, yes: Code, no: Code): Code {
  const text = `${fitted(test, rankOf('||'))} ? ${fitted(yes, rankOf('||'))} : ${fitted(no, rankOf('?:'))}`;
  return { text, rank: rankOf('?:') };
}

function levelOf(place: Place): string {
  const { type } = place.node;
  if (type === 'BinaryExpression' || type === 'LogicalExpression') return operatorOf(place);
  if (type === 'ConditionalExpression') return '?:';
  if (/^(?:Unary|Update|Await)Expression$/.test(type)) return 'unary';
  return /^(?:Identifier|Literal|(?:Call|Member|TSNonNull|Array)Expression)$/.test(type) ? 'atom' : ',';
}

export function codeAt(file: Survey, place: Place): Code {
  return { text: file.text.slice(place.node.start, place.node.end), rank: rankOf(levelOf(place)) };
}

function slotAt({ parent, key }: Place): number {
  const type = parent?.node.type;
  if (parent && (type === 'BinaryExpression' || type === 'LogicalExpression'))
    return slotsOf(operatorOf(parent))[key === 'left' ? 0 : 1];
  if (type === 'UnaryExpression' || type === 'AwaitExpression') return rankOf('unary');
  return rankOf(type === 'ConditionalExpression' && key === 'test' ? '||' : '=');
}

export function replacing({ file, place }: Site, code: Code): Edit {
  const { start, end } = place;
  const text = fitted(code, slotAt(place));
  // Neighbours must not melt into one token, as in `a--b` or `returnx`.
  const seam = file.text.charAt(start - 1) + text.charAt(0);
  const safe = seam === '--' || seam === '++' ? `(${text})` : /^[\w$][\w$.]$/.test(seam) ? ` ${text}` : text;
  return { path: file.path, start, end, text: safe };
}

function indentAt(text: string, offset: number): string | undefined {
  const before = text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
  return before.trim() === '' ? before : undefined;
}

export function insertingBefore({ file, place: { start } }: Site, statement: string): Edit {
  const indent = indentAt(file.text, start);
  return { path: file.path, start, end: start, text: statement + (indent === undefined ? ' ' : `\n${indent}`) };
}

/** A statement that has its lines to itself takes them along. */
export function removing({ file, place: { start, end } }: Site): Edit {
  const indent = indentAt(file.text, start);
  const rest = /^[ \t]*\r?\n/.exec(file.text.slice(end))?.[0];
  if (indent === undefined || rest === undefined) return { path: file.path, start, end, text: '' };
  return { path: file.path, start: start - indent.length, end: end + rest.length, text: '' };
}

/** The edits may not overlap. */
export function edited(program: Program, edits: Edit[]): Program {
  return [...new Set(edits.map(({ path }) => path))].reduce((result, path) => {
    const source = new MagicString(program.files[path] ?? '');
    for (const { start, end, text } of edits.filter((edit) => edit.path === path)) {
      if (start === end) source.appendLeft(start, text);
      else source.overwrite(start, end, text);
    }
    return withFile(result, path, source.toString());
  }, program);
}

/** What an edit does, in a line. */
export function ideaOf(program: Program, { path, start, end, text }: Edit): string {
  const quoted = (code: string): string => `\`${clip(code.trim().replace(/\s+/g, ' '), 200)}\``;
  const before = program.files[path]?.slice(start, end) ?? '';
  if (before === '') return `Add ${quoted(text)}`;
  return text === '' ? `Remove ${quoted(before)}` : `Change ${quoted(before)} to ${quoted(text)}`;
}
