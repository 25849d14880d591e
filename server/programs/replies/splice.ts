/** Fits a rewrite into a file by the names that it defines, in the languages whose definitions can be told. */
import { blocksOf, frameOf, markerFault, type Span } from '../blocks.ts';
import { codeTokens, endOf } from '../lexer.ts';
import { languageOf } from '../program.ts';
import { isFaithful } from './faithful.ts';
import { betweenMarkers, type Bodies, type File, fitted, reframe, type Scope, withBodies } from './frame.ts';
import { isBlank, withoutMarkers } from './lines.ts';
import { runsOf } from './match.ts';
import { completed, withoutExamples, withoutQuotes } from './merge.ts';
import { definesAny, namesIn, outline, type Statement, textOf } from './outline.ts';
import { misplaced } from './unusable.ts';

interface Block extends Span {
  old: Statement[];
  /** The statement that the block lies within, unless it is at the top level. */
  host: Statement | undefined;
}

/** A file cut into what may change and what may not. A file without markers is one block. */
export interface Layout extends File {
  blocks: Block[];
  frame: Statement[];
}

export function layoutOf({ path, text }: File, marked = blocksOf(text)): Layout {
  const all = outline(path, text);
  const spans = marked.length > 0 ? marked : [{ start: 0, end: text.length }];
  const blocks = spans.map(({ start, end }) => {
    const crosses = (at: number): Statement | undefined => all.find((one) => one.start < at && one.end > at);
    const host = crosses(start) ?? crosses(end);
    return { start, end, host, old: host ? [] : outline(path, text.slice(start, end)) };
  });
  const frame = all.filter((one) => !blocks.some(({ start, end }) => one.start >= start && one.end <= end));
  return { path, text, blocks, frame };
}

/** Puts a rewrite of a file, of its blocks or of some of its definitions into the file's own frame. */
export function splice(file: File, code: string, scope: Scope, spare: Statement[] = []): string {
  const { path, text } = file;
  if (languageOf(path) === 'text') return reframe(file, code, scope);
  let layout = layoutOf(file);
  const bare = withoutMarkers(code.split('\n')).join('\n');
  const given = outline(path, bare);
  const isWhole = layout.frame.length > 0 && holdsFrame(given, layout);
  if (!scope.enforceBlocks && isWhole && markerFault(code) === undefined) return code;
  if (!scope.enforceBlocks && (isWhole || (!scope.block && changesFrame(given, layout)))) layout = layoutOf(file, []);

  const asked = scope.block?.path === path ? scope.block.index : undefined;
  const marked = layout.blocks[0]?.start ? markedBodies(layout, code, asked, spare) : undefined;
  const bodies = marked ?? namedBodies(layout, bare, given, spare);
  const child = bodies && withBodies(text, layout.blocks, bodies);
  const placing = { ...file, frozen: frozenIn(layout), isNested: layout.blocks.some(({ host }) => host) };
  return child !== undefined && isFaithful(placing, given, child) ? child : reframe(file, code, scope);
}

function frozenIn({ frame, blocks }: Layout): Statement[] {
  return frame.filter((one) => !blocks.some(({ host }) => host === one));
}

function changesFrame(given: Statement[], layout: Layout): boolean {
  const frozen = frozenIn(layout).filter(({ kind }) => kind !== 'import');
  const [names, code] = [namesIn(frozen), new Set(frozen.map((statement) => statement.code))];
  return withoutExamples(given, []).some((one) => definesAny(one, names) && !code.has(one.code));
}

function holdsFrame(given: Statement[], { frame }: Layout): boolean {
  const [names, code] = [namesIn(given), new Set(given.map((statement) => statement.code))];
  const definitions = frame.filter(({ kind }) => kind === 'function');
  if (definitions.length > 0) return definitions.every((statement) => definesAny(statement, names));
  return frame.some((statement) => code.has(statement.code) || definesAny(statement, names));
}

/** The rewrite has the markers of every block, or of the one that was asked for. */
function markedBodies(layout: Layout, code: string, asked: number | undefined, spare: Statement[]): Bodies | undefined {
  const { path, text, blocks, frame } = layout;
  const bodies = betweenMarkers(code, blocks, asked);
  if (!bodies) return undefined;
  const outlines = bodies.map((body) => outline(path, body ?? ''));
  const outside = outline(path, frameOf(code).join(''));
  const [frozen, editable] = [
    namesIn(frame.filter(({ kind }) => kind === 'function')),
    namesIn(blocks.flatMap(({ old }) => old)),
  ];
  // Markers that moved no longer say what belongs in the blocks.
  const widened = outlines.flat().some((one) => definesAny(one, frozen) && !definesAny(one, editable));
  if (
    widened ||
    outside.some((one) => one.kind === 'function' && definesAny(one, editable) && !definesAny(one, frozen))
  )
    return undefined;

  return blocks.map((block, index) => {
    const [body, given = []] = [bodies[index], outlines[index]];
    if (body === undefined || block.host) return body && fitted(text, block, body);
    if (given.length === 0) return body;
    const others = blocks.flatMap(({ old }, at) =>
      at === index ? [] : bodies[at] === undefined ? old : (outlines[at] ?? []),
    );
    return bodyOf(layout, block, given, others, [...spare, ...outside]);
  });
}

/** The rewrite defines names that the file has: each definition goes where the old one is. */
function namedBodies(layout: Layout, code: string, all: Statement[], spare: Statement[]): Bodies | undefined {
  const { blocks, frame } = layout;
  const homes = blocks.map(({ old, host }) => namesIn(host ? [host] : old.filter(({ kind }) => kind !== 'import')));
  const homeOf = (statement: Statement): number => homes.findIndex((names) => definesAny(statement, names));
  const [frozenNames, frozenCode] = [namesIn(frame), new Set(frame.map((statement) => statement.code))];
  const isFrozen = (one: Statement): boolean =>
    frozenCode.has(one.code) || (one.names.length > 0 && one.names.every((name) => frozenNames.has(name)));
  if (!all.some((one) => homeOf(one) >= 0 || (one.kind === 'function' && isFrozen(one)))) return undefined;

  // A new statement goes with the next one that has a home, since helpers come before their use.
  const shares = blocks.map((): Statement[] => []);
  const given = withoutExamples(
    all,
    blocks.flatMap(({ old }) => old),
  );
  let home = given.map(homeOf).findLast((index) => index >= 0) ?? 0;
  for (const statement of given.toReversed()) {
    if (homeOf(statement) >= 0) home = homeOf(statement);
    if (homeOf(statement) >= 0 || !isFrozen(statement)) shares[home]?.push(statement);
  }

  return blocks.map((block, index) => {
    const share = shares[index]?.reverse() ?? [];
    const { host } = block;
    if (!host) {
      const others = blocks.flatMap(({ old }, at) => (at === index ? [] : [...old, ...(shares[at] ?? [])]));
      return share.length > 0 ? bodyOf(layout, block, share, others, spare) : undefined;
    }
    const rewritten = given.findLast((statement) => definesAny(statement, namesIn([host])));
    return rewritten && innerBody(layout, block, host, code.slice(rewritten.start, rewritten.end));
  });
}

/** Finds a block within a rewritten statement by the frozen tokens on either side of it. */
function innerBody({ path, text, blocks }: Layout, block: Block, host: Statement, code: string): string {
  const keysOf = (source: string): string[] => codeTokens(path, source).map((token) => JSON.stringify(token.text));
  const siblings = blocks.filter((other) => other.host === host);
  const source = text.startsWith('export ', host.start) && !code.startsWith('export ') ? `export ${code}` : code;
  const [tokens, keys] = [codeTokens(path, source), keysOf(source)];
  const parts = [...siblings, undefined].map((next, index) => {
    const part = keysOf(text.slice(siblings[index - 1]?.end ?? host.start, next?.start ?? host.end));
    const fixed = index === 0 ? 0 : next ? undefined : keys.length - part.length;
    const places =
      fixed === undefined ? runsOf(keys, part) : [fixed].filter((at) => part.every((key, i) => keys[at + i] === key));
    return { from: places.length === 1 ? (places[0] ?? NaN) : NaN, length: part.length };
  });
  const [before, after] = parts.slice(siblings.indexOf(block));
  if (!before || !after || !(before.from + before.length <= after.from)) throw misplaced(path, blocks.length);
  const last = tokens[before.from + before.length - 1];
  const lines = source
    .slice(last ? endOf(last) : 0, tokens[after.from]?.start)
    .trimEnd()
    .split('\n');
  return fitted(text, block, `${lines.slice(isBlank(lines[0] ?? '') ? 1 : 0).join('\n')}\n`);
}

function bodyOf(
  { text, frame }: Layout,
  block: Block,
  given: Statement[],
  others: Statement[],
  spare: Statement[],
): string {
  const frozenLines = new Set(`${text.slice(0, block.start)}${text.slice(block.end)}`.split('\n'));
  const ownLines = new Set(text.slice(block.start, block.end).split('\n'));
  const isFrame = (lead: string): boolean =>
    !isBlank(lead) && lead.split('\n').every((line) => isBlank(line) || (frozenLines.has(line) && !ownLines.has(line)));
  const known = namesIn(block.old);
  const isNew = ({ names }: Statement): boolean => names.every((name) => !known.has(name));
  const surroundings = { old: block.old, frame: [...frame, ...others], spare: spare.filter(isNew) };
  const statements = completed(withoutQuotes(given, block.old), surroundings);
  return textOf(
    statements.map((one) => ({
      ...one,
      lead: isFrame(one.lead) ? '' : withoutMarkers(one.lead.split('\n')).join('\n'),
    })),
  );
}
