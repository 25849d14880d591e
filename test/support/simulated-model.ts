/**
 * A simulated model. It understands nothing: it makes random syntax-tree edits to the programs in its prompt, and has no
 * opinion on anything else. So it can tell how well a strategy chooses what to show, and not how well its prompts work.
 */
import { mutate, MUTATIONS } from '../../server/programs/mutations/mutate.ts';
import { languageOf, type Program } from '../../server/programs/program.ts';
import { Random } from '../../server/random.ts';

const CURRENT = 'The current program';
/** After each edit, the chance of one more. */
const FURTHER_EDIT = 0.3;
const TRIES = 20;

/** The programs of a prompt, in order, each with the heading of its section. */
export function programsIn(prompt: string): { heading: string; program: Program }[] {
  const sections = prompt.matchAll(/^## (.+)((?:\n\n\S+\n(`{3,})\w+\n[^]*?\n\3(?=\n|$))+)/gm);
  return [...sections].map(([, heading = '', body = '']) => {
    const files = [...body.matchAll(/\n\n(\S+)\n(`{3,})\w+\n([^]*?\n)\2(?=\n|$)/g)].map(([, path, , text]) => [
      path,
      text,
    ]);
    return { heading, program: { entry: files[0]![0]!, files: Object.fromEntries(files) } };
  });
}

export function asksForCode(prompt: string): boolean {
  return prompt.includes('Say in one sentence what you change.');
}

function edited(prompt: string, random: Random): string {
  const shown = programsIn(prompt);
  const parent = shown.find(({ heading }) => heading === CURRENT)?.program;
  if (!parent) throw new Error('The prompt shows no current program');
  const ideas: string[] = [];
  let program = parent;
  for (let tries = 0; tries < TRIES; tries++) {
    const child = mutate(random.pick(MUTATIONS), program, random, { donor: random.pick(shown).program });
    if (!child) continue;
    program = child.program;
    ideas.push(child.idea);
    if (!random.chance(FURTHER_EDIT)) break;
  }
  const changed = Object.entries(program.files).filter(([path, text]) => text !== parent.files[path]);
  return [ideas.join('; '), ...changed.map(([path, text]) => `${path}\n\`\`\`${languageOf(path)}\n${text}\`\`\``)].join(
    '\n\n',
  );
}

/** In the form that was asked for, with no content: it rates all alike, and neither rejects nor prefers anything. */
function noOpinion(prompt: string, random: Random): string {
  if (prompt.includes('Verdict: same')) return 'Verdict: different';
  if (prompt.includes('Rating: N')) return 'Rating: 5';
  if (prompt.includes('Winner: A or B')) return 'Winner: A\nConfidence: 0.5';
  const remark = () => `Simulated remark ${random.below(1e9)}.`;
  if (!prompt.includes('numbered list')) return remark();
  return Array.from({ length: 10 }, (_, index) => `${index + 1}. ${remark()}`).join('\n');
}

/** A script for `startModelServer`, or for a search in memory. The same seed and prompts give the same replies. */
export function simulatedModel(seed: number | string = 0): (request: { text: string }) => string {
  const random = new Random('simulated model', seed);
  return ({ text }) => (asksForCode(text) ? edited(text, random) : noOpinion(text, random));
}
