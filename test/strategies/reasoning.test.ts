/** What sets apart the strategies that have the model think in prose before it writes code. */
import { describe, expect, test } from 'vitest';
import { codeFor, scripted, searchInMemory, toyProblem, valuesUnder } from './in-memory.ts';

const CURRENT = 'The current program';
const climbing = (count) => count;
const list = (name, count) =>
  [...'abcde'].map((letter, index) => `${index + 1}. ${name} ${count}${letter}.`).join('\n');
const holding = (calls, words) => calls.filter(({ text }) => text.includes(words));

describe('cse', () => {
  function aside(text, count) {
    if (text.includes('Divide the program')) return `The weak spot of ${valuesUnder('The program', text)}.`;
    if (text.includes('one digest')) return 'The digest.';
    return list(text.includes('lessons from this') ? 'Lesson' : 'Plan', count);
  }
  const run = (candidates, options = {}) =>
    searchInMemory({ strategy: 'cse', script: scripted(climbing, aside), budget: { candidates }, ...options });

  test('starts from five plans, one to a prompt, and then mutates and crosses in turn', async () => {
    const { children, prompts } = await run(9);
    const turns = ['remedy', 'compose', 'remedy', 'compose'];
    expect(children.map(({ operator }) => operator)).toEqual([...Array(5).fill('plan'), ...turns]);
    const plans = [...'abcde'].map((letter) => `Plan 1${letter}.`);
    expect(prompts.slice(0, 5).map(({ text }) => text.match(/Plan \w+\./g).join())).toEqual(plans);
    expect(children.slice(0, 5).map(({ idea }) => idea)).toEqual(plans);
  });

  test("shows each parent's own diagnosis, and pays for it once", async () => {
    const { children, prompts, asides } = await run(20);
    for (const { number, parents } of children.slice(5))
      for (const parent of parents)
        expect(prompts[number - 1].text).toContain(`Diagnosis:\nThe weak spot of ${parent}.`);
    const diagnosed = holding(asides, 'Divide the program');
    expect(diagnosed).toHaveLength(new Set(children.slice(5).flatMap(({ parents }) => parents)).size);
  });

  test('draws lessons from diffs, shows them with their measured verdict, and merges them as they gather', async () => {
    const { prompts, asides } = await run(12, { script: scripted((count) => (count === 2 ? -1 : count), aside) });
    expect(holding(asides, 'lessons from this')[0].text).toContain(`-${codeFor(0)}+${codeFor(1)}`);
    expect(prompts[5].text).toMatch(/\(from a gain\) Lesson 2a\.[^]*\(from a loss\) Lesson 3a\./);
    expect(prompts.at(-1).text).toContain('The digest.');
    expect(prompts.at(-1).text).not.toContain('Lesson 2a');
  });
});

describe('deepevolve', () => {
  const files = {
    'references/zebras.md': 'Zebra stripes confuse the flies.',
    'references/otters.md': 'Otters hold hands.',
  };
  const aside = (text) =>
    text.includes('search queries')
      ? '1. zebra stripes'
      : 'Three ideas.\n\n## Proposal\nPaint stripes [1], at night [2].';
  const run = (values, candidates, options) =>
    searchInMemory({ strategy: 'deepevolve', script: scripted(values, aside), budget: { candidates }, ...options });

  test('retrieves from the references and the search endpoint, and its idea keeps the sources', async () => {
    const queries = [];
    const research = async (query) => (
      queries.push(query),
      [{ title: 'Dusk', source: 'doi:1/2', text: 'Flies sleep.' }]
    );
    const { asides, prompts, children } = await run([1], 1, { problem: toyProblem({}, files), catalog: { research } });
    expect(queries).toEqual(['zebra stripes']);
    expect(asides[1].text).toMatch(/\[1\] references\/zebras.md[^]*confuse[^]*\[2\] doi:1\/2 \(Dusk\)[^]*Flies sleep/);
    expect(asides[1].text).not.toContain('Otters');
    expect(prompts[0].text).toContain('Paint stripes');
    expect(prompts[0].text).not.toContain('Three ideas');
    expect(children[0].idea).toBe('Paint stripes [1], at night [2].\n\nSources: references/zebras.md, doi:1/2');
  });

  test('goes on when the search endpoint fails', async () => {
    const catalog = { research: () => Promise.reject(new Error('down')) };
    const { children } = await run([1], 1, { problem: toyProblem({}, files), catalog });
    expect(children[0].idea).toMatch(/Sources: references\/zebras.md$/);
  });

  test('pays for no queries where there is nothing to search', async () => {
    const { asides } = await run([1], 1);
    expect(asides.map(({ text }) => text.includes('"Proposal"'))).toEqual([true]);
  });

  test('edits several files in one child', async () => {
    const problem = toyProblem({}, { 'seed/index.ts': codeFor(0), 'seed/helper.ts': 'export const aid = 0;\n' });
    const edit = (path, name) =>
      `${path}\n<<<<<<< SEARCH\nexport const ${name} = 0;\n=======\nexport const ${name} = 4;\n>>>>>>> REPLACE\n`;
    const search = await run([edit('index.ts', 'value') + edit('helper.ts', 'aid')], 1, { problem });
    const { files } = await search.run.history.programOf(search.children[0]);
    expect(files).toEqual({ 'index.ts': codeFor(4), 'helper.ts': 'export const aid = 4;\n' });
  });

  test('debugs five times at most, each time with the last error, and keeps the idea', async () => {
    const { children, prompts } = await run((count) => `bug${count}`, 7, { problem: toyProblem({}, files) });
    expect(children.map(({ operator }) => operator)).toEqual(['research', ...Array(5).fill('repair'), 'research']);
    expect(prompts[5].text).toContain('Cannot read bug5');
    expect(children[5].idea).toBe(children[0].idea);
  });

  test('favours easy ideas early in a line, and ambitious ones later', async () => {
    const settings = { islands: 1, selection: { leaders: 1, exploit: 1 } };
    const { asides } = await run(climbing, 6, { settings });
    expect(asides.map(({ text }) => text.includes('ambitious'))).toEqual([...Array(5).fill(false), true]);
  });
});

describe('execution-guided', () => {
  const run = (candidates) =>
    searchInMemory({
      strategy: 'execution-guided',
      script: scripted(
        (count) => (count % 2 ? count : -count),
        (_, count) => list('Idea', count),
      ),
      budget: { candidates },
    });

  test('asks for ideas first, and applies each to the seed', async () => {
    const { calls, prompts, children } = await run(30);
    expect(calls[0].text).toContain('Propose 5 new ideas');
    for (const [index, { idea, parents }] of children.entries()) {
      expect(prompts[index].text).toContain(idea);
      expect(parents).toEqual([0]);
    }
  });

  test('explores with all outcomes in view, and shifts to exploiting only those that gained', async () => {
    const { children, asides } = await run(400);
    const exploited = (some) => some.filter(({ operator }) => operator === 'exploit').length / some.length;
    expect(exploited(children.slice(0, 20))).toBe(0);
    expect(exploited(children.slice(120))).toBeGreaterThan(0.65);
    expect(asides[1].text).toContain('- Idea 1a. => score 1, a gain');
    expect(asides[1].text).toContain('- Idea 1b. => score -2, a loss');
    for (const { text } of holding(asides, 'combine or refine')) expect(text).not.toContain('a loss');
  });
});

describe('reflexion', () => {
  const run = (values) =>
    searchInMemory({
      strategy: 'reflexion',
      script: scripted(values, (text) => `Thoughts on ${valuesUnder('Your last attempt', text)}.`),
      budget: { candidates: values.length },
      concurrency: 4,
    });

  test('goes on from its last attempt, with its reflections and the best and worst in view', async () => {
    const { prompts } = await run([-4, 9, 3, 10]);
    const { text } = prompts[3];
    const shown = ['The worst attempt', 'The best attempt', CURRENT].flatMap((heading) => valuesUnder(heading, text));
    expect(shown).toEqual([-4, 9, 3]);
    expect(text).toContain('- Thoughts on -4.\n- Thoughts on 9.\n- Thoughts on 3.');
  });

  test('when stuck, returns to the best, names the rejected answers and warms up, until it has a new best', async () => {
    const { prompts } = await run([9, 1, 2, 3, 10, 11]);
    expect(prompts.map(({ temperature }) => temperature.toFixed(2)).join(' ')).toBe('0.40 0.40 0.40 0.55 0.70 0.40');
    expect(valuesUnder(CURRENT, prompts[4].text)).toEqual([9]);
    expect(prompts[4].text).toMatch(/Rejected answers[^]*Try 1\.[^]*Try 2\.[^]*Try 3\./);
    expect(prompts[5].text).not.toContain('Rejected answers');
  });
});

describe('tree-search', () => {
  function aside(text, count) {
    if (text.includes('Be the critic')) return `Fine.\nRating: ${valuesUnder('The program', text)[0] === 2 ? 10 : 0}`;
    return text.includes('corrected idea') ? 'A second thought.' : list('Thought', count);
  }
  const run = (values, settings = {}) =>
    searchInMemory({
      strategy: 'tree-search',
      script: scripted(values, aside),
      settings,
      budget: { candidates: values.length },
    });

  test("branches into strategies, and then follows the critic's choice with its critique and thoughts", async () => {
    const { asides, children } = await run([1, 2, 3, 4, 5, 6]);
    expect(asides[0].text).toContain('Propose 3 strategies');
    expect(children.map(({ parents }) => parents[0])).toEqual([0, 0, 0, 2, 2, 2]);
    expect(holding(asides, 'next steps')[0].text).toMatch(/Critique: Fine[^]*oldest first\n\n- Thought 1b\./);
  });

  test('thinks a failed step through again from its error, and tries the new thought in its place', async () => {
    const { asides, children } = await run([1, 'oops', 3, 4], { operators: { rethink: { weight: 1e9 } } });
    expect(holding(asides, 'corrected idea')[0].text).toMatch(/Cannot read oops[^]*Its idea was: Thought 1b\./);
    expect(children[3]).toMatchObject({ operator: 'rethink', idea: 'A second thought.', parents: [0] });
  });

  test('names the strategies that failed when it must branch a node again', async () => {
    const { asides } = await run([-1, -2, -3, 4], { operators: { rethink: null } });
    expect(holding(asides, 'strategies for')[1].text).toMatch(/Already tried[^]*Thought 1c\. => score -3, a loss/);
  });
});
