import { codeOf } from '../../server/programs/program.ts';
import { readReply } from '../../server/programs/replies/read.ts';

export const START = '// EVOLVE-BLOCK-START\n';
export const END = '// EVOLVE-BLOCK-END\n';
export const HEAD = '// Packs items.\nconst LIMIT = 10;\n\n';
export const BODY = 'function rank(gap: number): number {\n  const waste = gap * 2;\n  return -waste;\n}\n';
export const TAIL = '\nexport function place(gap: number): number {\n  return Math.min(LIMIT, rank(gap));\n}\n';
export const NEW_BODY = BODY.replace('* 2', '* 3');

export const framed = (body) => `${HEAD}${START}${body}${END}${TAIL}`;
export const program = (code, entry = 'seed.ts', others = {}) => ({ entry, files: { [entry]: code, ...others } });
export const PARENT = program(framed(BODY));

const asLines = (text) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
export const fence = (code, tag = 'ts') => `\`\`\`${tag}\n${asLines(code)}\`\`\`\n`;
export const edit = (search, replace) =>
  `<<<<<<< SEARCH\n${asLines(search)}=======\n${asLines(replace)}>>>>>>> REPLACE\n`;
export const EDIT = edit('  const waste = gap * 2;', '  const waste = gap * 3;');

/** The child's entry file, or why there is no child. */
export function outcome(reply, parent = PARENT, options = {}) {
  const reading = readReply(reply, parent, options);
  return 'program' in reading ? codeOf(reading.program) : reading.unusable;
}
