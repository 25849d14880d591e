import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Program } from '../../../worker/job.ts';
import { clip } from '../../../worker/text.ts';
import { sourcesOf } from '../../programs/program.ts';
import { fenced } from './sections.ts';

const CHARACTERS = 6000;
/** A diff takes time by the square of its size. Past this many changed lines, the new file says more anyway. */
const CHANGED_LINES = 400;

/** How one program became another, as a unified diff in a fence. */
export function changesText(before: Program, after: Program): string {
  const options = { context: 2, maxEditLength: CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  const patches = sourcesOf(after)
    .filter(([path, text]) => text !== before.files[path])
    .map(
      ([path, text]) =>
        createTwoFilesPatch(path, path, before.files[path] ?? '', text, undefined, undefined, options) ??
        `${path}\n${text}`,
    );
  return fenced(clip(patches.join(''), CHARACTERS), 'diff');
}
