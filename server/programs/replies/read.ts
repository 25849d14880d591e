import { isProse } from '../../../worker/prose.ts';
import { clean } from '../../../worker/text.ts';
import { frozenFault, markerFault } from '../blocks.ts';
import { languageOf, type Program, sourcesOf } from '../program.ts';
import { isScript, syntaxFault } from '../syntax.ts';
import { applyEdits } from './edit.ts';
import { isFenceLine, quotedLines } from './fence.ts';
import type { Scope } from './frame.ts';
import { isBlank, isPlaceholder } from './lines.ts';
import { editsInFences } from './notations.ts';
import { outline } from './outline.ts';
import { onlyPath } from './paths.ts';
import { lostPlaceholders, type Placeholders } from './placeholders.ts';
import { stripReasoning } from './reasoning.ts';
import { applyRewrite, usualPath } from './rewrite.ts';
import { scan } from './scan.ts';
import { CAUSES, quote, Unusable } from './unusable.ts';

/** The first line of `unusable` is one of a few fixed causes; any others say what to send instead. */
export type Reading =
  | ({ form: 'edit' | 'rewrite'; idea: string | null } & ({ program: Program } | { unusable: string }))
  | { form: 'none'; idea: null; unusable: string };

export type ReadOptions = Partial<Scope> & { placeholders?: Placeholders };

const IDEA_LIMIT = 300;

/** In characters, without reasoning: several times what any model can write at once. */
const ANSWER_LIMIT = 2_000_000;

/** Makes a child of `parent` from a model's reply, or says why the reply holds none. */
export function readReply(text: string, parent: Program, options: ReadOptions = {}): Reading {
  const scope = { ...options, enforceBlocks: options.enforceBlocks ?? true };
  const answer = clean(stripReasoning(text.replace(/^\uFEFF/, '')));
  if (isBlank(answer)) return none(isBlank(text) ? 'empty' : 'onlyReasoning');
  if (answer.length > ANSWER_LIMIT) return none('tooLong');

  const [lines, usual] = [answer.split(/\r?\n/), usualPath(parent, scope)];
  const { edits, fences, prose, fault } = scan(lines, parent, usual);
  let form: 'edit' | 'rewrite' = edits.length > 0 ? 'edit' : 'rewrite';
  const idea = form === 'edit' || fences.length > 0 ? ideaOf(prose) : null;
  try {
    // Code that was sent without a fence may still have one in a string.
    const isQuoted = form === 'rewrite' && quotedLines(usual, lines.slice(0, lines.findIndex(isFenceLine) + 1)).at(-1);
    let program = isQuoted ? unfenced(lines, parent, scope) : undefined;
    if (!program) {
      if (fault) throw fault;
      const changes = form === 'edit' ? edits : editsInFences(fences);
      if (changes.length > 0) form = 'edit';
      if (form === 'edit') program = applyEdits(changes, parent, scope);
      else program = fences.length > 0 ? applyRewrite(fences, parent, scope) : unfenced(prose, parent, scope);
    }
    if (scope.isEditable) program = withRemovals(prose, program, parent);
    program ??= unfencedText(prose, parent, scope);
    if (!program) return none('noCode');
    checkChild(program, parent, scope);
    return { form, idea, program };
  } catch (error) {
    if (error instanceof Unusable) return { form, idea, unusable: clean(error.message) };
    throw error;
  }
}

/** The message names no form: the repair turn asks for one, and a small model given two copies them out. */
function none(cause: 'empty' | 'onlyReasoning' | 'noCode' | 'tooLong'): Reading {
  return { form: 'none', idea: null, unusable: CAUSES[cause] };
}

/** A reply without a fence counts only if all of it is code. */
function unfenced(lines: string[], parent: Program, scope: Scope): Program | undefined {
  const path = scope.block?.path ?? parent.entry;
  const statements = outline(path, lines.join('\n'));
  const defines = statements.some(({ kind }) => kind === 'function' || kind === 'variable');
  const isCode = isScript(path)
    ? defines || statements.some(({ code }) => /^return |[;}]$/.test(code))
    : defines &&
      statements.every(({ kind, code }) => kind !== 'other' || /^["'#]|^(?:if|for|impl) |^\w+ [(.[]/.test(code));
  if (!isCode) return undefined;
  const program = applyRewrite([{ lines, labels: [], tag: '' }], parent, scope);
  return program && syntaxFault(program) === undefined ? program : undefined;
}

/** Only its placeholders tell a text without a fence from a remark about it. */
function unfencedText(lines: string[], parent: Program, scope: Scope & ReadOptions): Program | undefined {
  const wanted = scope.placeholders?.[parent.entry] ?? [];
  const text = lines.slice(Number(announces(lines[0] ?? ''))).join('\n');
  if (wanted.length === 0 || !wanted.every((placeholder) => text.includes(placeholder))) return undefined;
  return applyRewrite([{ lines: text.trim().split('\n'), labels: [], tag: '' }], parent, scope);
}

/** Removes each file that a line `DELETE path` names. Such a line may be all that a reply holds. */
function withRemovals(prose: string[], child: Program | undefined, parent: Program): Program | undefined {
  const removed = prose.flatMap((line) => /^\W*DELETE\b[\s:`*]+(.*[^\s`*])/.exec(line)?.[1] ?? []);
  if (removed.length === 0) return child;
  const { entry, files } = child ?? parent;
  const unknown = removed.find((path) => !Object.hasOwn(files, path));
  const left = Object.entries(files).filter(([path]) => !removed.includes(path));
  if (unknown !== undefined || !left[0]) throw new Unusable('notEditable', `${unknown ?? entry} cannot be deleted.`);
  return { entry: removed.includes(entry) ? left[0][0] : entry, files: Object.fromEntries(left) };
}

/** Throws `Unusable` for a child that breaks a rule of its problem. */
export function checkChild(child: Program, parent: Program, options: ReadOptions): void {
  const { enforceBlocks = true, placeholders = {} } = options;
  for (const [path, text] of sourcesOf(child)) {
    const before = parent.files[path] ?? '';
    if (text === before) continue;
    const known = new Set(before.split('\n').map((line) => line.trim()));
    // Dots alone are code in some of the languages that are unknown here.
    const counts = (line: string): boolean => languageOf(path) !== 'text' || (!isProse(path) && /\w/.test(line));
    const lazy = text.split('\n').find((line) => isPlaceholder(line) && counts(line) && !known.has(line.trim()));
    if (lazy) throw new Unusable('placeholder', quote([lazy]), 'Write out the code that this line stands for.');
    if (enforceBlocks && markerFault(text) && !markerFault(before)) {
      throw new Unusable('frozen', `${path}: leave the EVOLVE-BLOCK lines as they are.`);
    }
  }
  const fault = enforceBlocks ? frozenFault(parent, child) : undefined;
  if (fault) {
    throw new Unusable('frozen', `${fault}.`, 'Change only the lines between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END.');
  }
  const lost = lostPlaceholders(child, placeholders);
  if (lost) throw new Unusable('lostPlaceholder', lost);
}

function announces(text: string): boolean {
  return text.length < 100 && /^(?:(?:sure|certainly|ok|okay)\W*)?(?:(?:here|below)\b.*:)?$/i.test(text);
}

/** The first paragraph that says something: not a heading, a path, or a line that only announces the code. */
function ideaOf(prose: string[]): string | null {
  const lines = prose.map((line) =>
    /^\s*(?:#|[-=*_]{3,}\s*$)/.test(line) || onlyPath(line) ? '' : line.trim().slice(0, 2 * IDEA_LIMIT),
  );
  const paragraphs = lines
    .join('\n')
    .split(/\n{2,}/)
    .map((text) => text.trim().replaceAll('\n', ' '));
  const idea = paragraphs.find((text) => !announces(text));
  if (!idea) return null;
  return idea.length <= IDEA_LIMIT ? clean(idea) : `${clean(idea.slice(0, IDEA_LIMIT - 1))}…`;
}
