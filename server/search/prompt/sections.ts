import { ARTIFACT_FILE, type Program, type Result } from '../../../worker/job.ts';
import { clip } from '../../../worker/text.ts';
import type { Manifest } from '../../problems/manifest.ts';
import type { Problem } from '../../problems/problem.ts';
import { isText } from '../../problems/program.ts';
import { each } from '../../problems/repository.ts';
import { editableSpans, hasBlocks } from '../../programs/blocks.ts';
import { languageOf, sourcesOf } from '../../programs/program.ts';
import { placeholdersOf } from '../../programs/replies/placeholders.ts';
import type { Block } from '../../store/values.ts';
import { gainOf, type Candidate } from '../history/candidate.ts';
import type { Section } from './build.ts';
import type { Templates, View } from './templates.ts';

/** Characters of the evaluator's text, and numbers of its cases, in the full and in the brief form of a section. */
const SHOWN = { full: { characters: 4000, cases: 20 }, brief: { characters: 400, cases: 0 } };

/** Enough for the whole of the sentence in which a reply says what it changes. */
const GLIMPSE_CHARACTERS = 320;

/** In a fence that nothing inside it can close. */
export function fenced(text: string, tag = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${tag}\n${text.trimEnd()}\n${fence}`;
}

/** Enough digits to tell records apart, without the noise of binary fractions. */
export function figure(value: number): string {
  return String(Number(value.toPrecision(10)));
}

function listOf(values: [string, number][]): string {
  return values.map(([name, value]) => `${name} = ${figure(value)}`).join(', ');
}

/** The metrics that a model may see. */
export function shownMetrics({ metrics }: Pick<Candidate, 'metrics'>, { hiddenMetrics }: Manifest): [string, number][] {
  return Object.entries(metrics).filter(([name]) => !hiddenMetrics.includes(name) && !name.startsWith('private.'));
}

export function programParts(program: Program): string[] {
  return sourcesOf(program).map(([path, text]) => `${path}\n${fenced(text, languageOf(path))}`);
}

/** The same in every call of a search. It holds nothing of the evaluator. */
export function systemText(
  templates: Templates,
  { manifest, seed, harness, readOnly }: Problem,
  warmStart: boolean,
  packages: string[] = [],
): string {
  return templates.render('system', {
    description: manifest.description.trim(),
    better: manifest.direction === 'maximize' ? 'Higher' : 'Lower',
    objectives: Object.entries(manifest.objectives)
      .filter(([name]) => !manifest.hiddenMetrics.includes(name))
      .map(([name, direction]) => `${direction} ${name}`)
      .join(', '),
    ...manifest.limits,
    timed: manifest.timed,
    packages: packages.join(', '),
    repository: manifest.repository && {
      workloads: each(manifest.repository.time),
      // A pattern that names one file leaves no room for another.
      openPatterns: each(manifest.repository.edit)
        .filter((pattern) => !(pattern in seed.files))
        .join(', '),
      readOnly: programParts({ entry: '', files: readOnly }).join('\n\n'),
    },
    hasBlocks: manifest.enforceBlocks && hasBlocks(seed),
    isText: isText({ seed, manifest }),
    placeholders: [...new Set(Object.values(placeholdersOf(seed)).flat())].join(', '),
    isIsolate: harness.runtime === 'isolate',
    // Or the model would write a refinement that never runs.
    lacksWarmStart: !warmStart && !seed.files[ARTIFACT_FILE] && /warm_?start/i.test(manifest.description),
  });
}

/** Tells the model of the artifact that a child of this program will carry. Empty where there is none. */
function warmStartSection(templates: Templates, { files }: Program, reruns: boolean): Section {
  const artifact = files[ARTIFACT_FILE];
  return {
    parts: artifact ? [templates.render('warm-start', { start: clip(artifact, GLIMPSE_CHARACTERS), reruns })] : [],
  };
}

export type Piece = Block & { text: string };

/** A file without markers is one block. */
export function editableBlocks(program: Program, enforceBlocks = true): Piece[] {
  return Object.entries(editableSpans(program, enforceBlocks)).flatMap(([path, spans]) =>
    spans.map(({ start, end }, index) => ({ path, index, text: program.files[path]?.slice(start, end) ?? '' })),
  );
}

export function quoted(piece: Piece | undefined): string | undefined {
  return piece && fenced(piece.text, languageOf(piece.path));
}

/** Says which block is asked for, if one is. An only block needs no quoting. */
function blockSection(templates: Templates, program: Program, block: Block | undefined): Section {
  if (!block) return { parts: [] };
  const pieces = editableBlocks(program);
  const target = pieces.find(({ path, index }) => path === block.path && index === block.index);
  const code = pieces.length > 1 ? quoted(target) : undefined;
  return {
    parts: [templates.render('block', { ...block, number: block.index + 1, code, hasMarkers: hasBlocks(program) })],
  };
}

export interface Task {
  instruction: string;
  /** For an agent: the files that may change, and how often it may score them. */
  form: 'edit' | 'rewrite' | { editable: string; evaluations: number };
  block: Block | undefined;
  /** Whether a new best is run again on its own artifact. */
  reruns: boolean;
}

/** The end of a prompt for code: what to do with the program, and how to reply. */
export function taskSections(
  templates: Templates,
  program: Program,
  { instruction, form, block, reruns }: Task,
): Section[] {
  const reply =
    typeof form === 'object'
      ? templates.render('form-agent', form)
      : templates.render(block ? 'form-block' : `form-${form}`, { hasSeveralFiles: sourcesOf(program).length > 1 });
  return [
    warmStartSection(templates, program, reruns),
    blockSection(templates, program, block),
    { parts: [instruction, reply] },
  ];
}

/** The view of a candidate for a list: what was tried, and how it went, each on one line. */
export function attemptView(candidate: Candidate): View {
  const { idea, score, status, error } = candidate;
  return {
    idea: oneLine(idea ?? '', GLIMPSE_CHARACTERS),
    score: score === null ? '' : figure(score),
    better: gainOf(candidate) > 0,
    worse: gainOf(candidate) < 0,
    status,
    error: firstLine(error),
  };
}

export function oneLine(text: string, characters: number): string {
  return clip(text.replace(/\s+/g, ' ').trim(), characters);
}

export function firstLine(text: string | null): string {
  return clip(text?.split('\n', 1)[0] ?? '', GLIMPSE_CHARACTERS);
}

export interface Showing {
  heading: string;
  candidate: Candidate;
  /** The runs of its code, of which it is the last. */
  runs: Candidate[];
  program: Program;
  result: Result | undefined;
}

type Standing = Pick<Candidate, 'score' | 'interval' | 'measurements' | 'status' | 'idea' | 'error' | 'metrics'>;

function reportOf(
  templates: Templates,
  problem: Problem,
  candidate: Standing,
  result: Result | undefined,
  { characters, cases }: typeof SHOWN.full,
): string {
  const [low, high] = candidate.interval?.map((end) => figure(Number(end.toPrecision(5)))) ?? [];
  const isExact = candidate.interval?.[0] === candidate.interval?.[1];
  // A runner's time is mostly that of its tests, and of the starting point's turns.
  const timed = isText(problem) || problem.manifest.repository?.time.length ? undefined : result;
  return templates.render('candidate', {
    score: candidate.score === null ? null : figure(candidate.score),
    interval: !isExact && `${low} to ${high}`,
    measurements: candidate.measurements,
    runScore: candidate.measurements > 1 && !isExact && typeof result?.score === 'number' && figure(result.score),
    seconds: timed && (timed.milliseconds < 1000 ? 'under 1' : (timed.milliseconds / 1000).toFixed(1)),
    status: candidate.status,
    idea: candidate.idea && clip(candidate.idea, characters / 4),
    error: candidate.error && clip(candidate.error, characters),
    metrics: listOf(shownMetrics(candidate, problem.manifest)),
    cases: listOf(Object.entries(result?.cases ?? {}).slice(0, cases)),
    feedback: result?.feedback && clip(result.feedback, characters),
    trace: clip((result?.trace ?? []).map(({ label, value }) => `${label}: ${value}`).join('\n'), characters),
  });
}

/** How a program did, at full length: an agent reads as much of it as it needs. */
export function rawReport(
  templates: Templates,
  problem: Problem,
  candidate: Standing,
  result: Result | undefined,
): string {
  return reportOf(templates, problem, candidate, result, { characters: Infinity, cases: Infinity });
}

export function candidateSection(
  templates: Templates,
  problem: Problem,
  { heading, candidate, runs, program, result }: Showing,
): Section {
  const { idea } = runs[0] ?? candidate;
  const report = (size: typeof SHOWN.full): string =>
    reportOf(templates, problem, { ...candidate, idea }, result, size);
  const shown = [`## ${templates.worded(heading)}`, ...programParts(program)];
  const reruns =
    runs.length > 1
      ? [
          templates.render('reruns', {
            scores: runs
              .map(attemptView)
              .map(({ score }) => score)
              .join(', '),
          }),
        ]
      : [];
  return { parts: [...shown, report(SHOWN.full), ...reruns], brief: [...shown, report(SHOWN.brief)] };
}
