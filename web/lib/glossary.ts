/** The API's names in plain words, for tables that show them. */
const OPERATORS: Record<string, string> = {
  seed: 'a program that the search started from',
  inject: 'a program that a person added',
  draft: 'a model writes a new solution',
  refine: 'a model improves the parent',
  edit: 'a model edits the parent',
  rewrite: 'a model rewrites the parent',
  crossover: 'a model combines two parents',
  repair: 'a model fixes a failed program',
  succeed: 'a model writes the next of two versions',
  remedy: 'a model fixes a diagnosed weakness',
  compose: 'a model joins the best parts of two parents',
  plan: 'a model plans an approach, then writes it',
  expand: 'a model thinks of a next step, then writes it',
  explore: 'a model tries a new idea',
  exploit: 'a model builds on an idea that worked',
  rethink: 'a model corrects a failed idea',
  research: 'a model reads sources, then edits',
  retry: 'a model tries again after reflecting',
  reflect: 'a model reads the failed cases, then rewrites',
  persona: 'a model rewrites one block in a random role',
  transfer: "a model applies what worked in a top program's block",
  merge: 'a model merges one block of two parents',
  constant: 'changes a number at random',
  grow: 'adds a term at random',
  swap: 'swaps part of an expression at random',
  prune: 'removes code at random',
  condition: 'changes a condition at random',
  graft: 'copies code from another program',
  regress: "fits many variants of the parent's formula to examples",
  tune: "optimizes the parent's constants",
  simplify: 'removes code while the score holds',
  rerun: 'runs the same code again, from its own result',
};

const SETTINGS: Record<string, string> = {
  concurrency: 'calls in flight',
  seed: 'random seed',
  usd: 'dollars',
  patience: 'tries without a gain',
  islands: 'islands (subpopulations)',
  allocation: 'scheduling',
  selection: 'parent selection',
  gates: 'filters before scoring',
  kind: 'method',
  samples: 'children per step',
  repairs: 'tries at fixing a failed child',
  adaptive: 'favour the operators that gain most',
  modelShare: 'least share of steps for a model',
  polish: 'tune and simplify each new best',
  warmStart: "start from the parent's result",
  supplant: 'a model-free child replaces its parent',
  pressure: 'preference for top ranks',
  overuse: 'penalty for much-used parents',
  inspirations: 'other programs in the prompt',
  distinct: 'skip programs that behave alike',
  crossEvery: 'steps between crossovers',
  longest: 'length limit, in characters',
  shown: 'items in the prompt',
  repeats: 'most in a row',
};

export function meaningOf(operator: string): string | undefined {
  return Object.hasOwn(OPERATORS, operator) ? OPERATORS[operator] : undefined;
}

/** A dotted key such as `selection.supplant`, as a phrase. */
export function settingInWords(key: string): string {
  const inWords = (part: string): string =>
    (Object.hasOwn(SETTINGS, part) && SETTINGS[part]) || part.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return key
    .split('.')
    .map(inWords)
    .join(': ')
    .replace(/^./, (letter) => letter.toUpperCase());
}
