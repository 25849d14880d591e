/** Makes a child from the files that an agent has left. */
import { ARTIFACT_FILE } from '../../worker/job.ts';
import type { Program } from './program.ts';
import { checkChild, type ReadOptions } from './replies/read.ts';
import { Unusable } from './replies/unusable.ts';

/** `refused` names the files that may not change. The child has them as its parent does. */
export type Changed = ({ program: Program } | { unusable: string }) & { refused: string[] };

/** Null stands for a file that is gone. */
export function readChanges(changes: Record<string, string | null>, parent: Program, options: ReadOptions): Changed {
  const isAllowed = ([path, text]: [string, string | null]): boolean => {
    const isOwn = Object.hasOwn(parent.files, path);
    if (path === ARTIFACT_FILE) return false;
    return options.isEditable ? options.isEditable(path) && (isOwn || text !== null) : isOwn && text !== null;
  };
  const allowed = Object.entries(changes).filter(isAllowed);
  const refused = Object.entries(changes).flatMap((change) => (isAllowed(change) ? [] : change[0]));
  const left = Object.entries({ ...parent.files, ...Object.fromEntries(allowed) }).filter(([, text]) => text !== null);
  const files = Object.fromEntries(left) as Program['files'];
  const entry = Object.hasOwn(files, parent.entry) ? parent.entry : left[0]?.[0];
  if (allowed.length === 0 || entry === undefined)
    return { refused, unusable: 'The agent left no change in a file that may change.' };
  try {
    checkChild({ entry, files }, parent, options);
    return { refused, program: { entry, files } };
  } catch (error) {
    if (error instanceof Unusable) return { refused, unusable: error.message };
    throw error;
  }
}
