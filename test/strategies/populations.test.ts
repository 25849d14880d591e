/** What sets apart the strategies that keep populations. */
import { describe, expect, test } from 'vitest';
import { ARTIFACT_FILE } from '../../worker/job.ts';
import { codeFor, replyWith, scripted, searchInMemory, toyProblem, toyScorer, valuesUnder } from './in-memory.ts';

const CURRENT = 'The current program';
const climbing = (count) => count;
const scoresOn = ({ population }, island) =>
  population.candidates.filter((each) => island.has(each)).map(({ score }) => score);

test('best-of-n sends one prompt again and again, and builds on no child', async () => {
  const search = await searchInMemory({ strategy: 'best-of-n', script: scripted(climbing), budget: { candidates: 9 } });
  expect(new Set(search.calls.map(({ text }) => text)).size).toBe(1);
  expect(search.children.flatMap(({ parents }) => parents)).toEqual(Array(9).fill(0));
});

describe('simpletes', () => {
  const run = (values, settings, options = {}) =>
    searchInMemory({
      strategy: 'simpletes',
      script: scripted(values, (_, count) => `Summary ${count}.`),
      settings,
      budget: { candidates: 100 },
      ...options,
    });

  test('makes C × L × K candidates, and keeps only the best of each K, even if it is worse', async () => {
    const values = [5, 7, 6, 1, 3, 2, -3, -1, -2, 9, 8, 4];
    const search = await run(values, { islands: 2, samples: 3, allocation: { steps: 2 } });
    expect(search.children).toHaveLength(12);
    expect(search.islands.map((island) => scoresOn(search, island))).toEqual([
      [0, 7, -1],
      [0, 3, 9],
    ]);
  });

  test('pays for a note on each winner that is shown, and on no loser', async () => {
    const { asides, prompts } = await run([1, 2, 3, 4, 5, 6], { islands: 1, samples: 2, allocation: { steps: 3 } });
    expect(asides.flatMap(({ text }) => valuesUnder('The program', text))).toEqual([2, 4]);
    expect(prompts.at(-1).text).toContain('Note: Summary 2.');
  });

  test('shows several programs of the chain at once, and counts all as parents', async () => {
    const { prompts, children } = await run(climbing, { islands: 1, samples: 1, allocation: { steps: 12 } });
    const others = valuesUnder('Another parent', prompts.at(-1).text);
    expect(others.length).toBeGreaterThan(0);
    expect(children.at(-1).parents).toHaveLength(others.length + 1);
  });

  test('lists the commonest failures with their rates', async () => {
    const values = ['bad + 1', 'worse', 'bad + 2', 1, 2, 3, 4, 5];
    const { prompts } = await run(values, { islands: 1, allocation: { steps: 2 } });
    expect(prompts.at(-1).text).toContain('- 50%: Cannot read bad + 2\n- 25%: Cannot read worse');
  });

  test('prunes the weaker chains, and spends the rest of the budget on the others', async () => {
    const { islands, children } = await run(climbing, { samples: 1, allocation: { pruneAt: 2 } });
    expect(islands.map(({ closed }) => closed)).toEqual([true, true, false, false]);
    expect(new Set(children.slice(8).map(({ island }) => island))).toEqual(new Set([2, 3]));
  });

  test('shrinks a chain to its best', async () => {
    const search = await run([1, 9, 2], { islands: 1, samples: 1, allocation: { steps: 3, shrinkEvery: 3 } });
    expect(scoresOn(search, search.islands[0])).toEqual([9]);
  });

  test("hands the parent's artifact on, and takes the same code on a new artifact for a new program", async () => {
    const scorer = toyScorer((value, { program }) => {
      const score = value + JSON.parse(program.files[ARTIFACT_FILE] ?? '0');
      return { score, artifact: score };
    });
    const settings = { islands: 1, samples: 1, allocation: { steps: 3 } };
    const { children, prompts } = await run([5, 5, 5], settings, { scorer });
    expect(children.map(({ score }) => score)).toEqual([5, 10, 15]);
    expect(prompts.at(-1).text).toMatch(/`warmStart`.*begins: 10/);
  });
});

describe('alphaevolve', () => {
  const problem = toyProblem({ features: { rest: { min: 0, max: 4, bins: 4 } } });
  const scorer = toyScorer((value) => ({ metrics: { rest: value % 4 } }));
  const run = (script, settings, candidates) =>
    searchInMemory({ strategy: 'alphaevolve', problem, scorer, script, settings, budget: { candidates } });

  test('keeps the best of each cell of the declared features, and asks for edits with inspirations in view', async () => {
    const { islands, prompts } = await run(scripted(climbing), { islands: 1 }, 10);
    expect(islands[0].selection.holders.map(({ score }) => score)).toEqual([8, 9, 10, 7]);
    expect(valuesUnder('Another program, for ideas', prompts.at(-1).text).length).toBeGreaterThan(1);
    expect(prompts.at(-1).text).toContain('<<<<<<< SEARCH');
  });

  test("sends each island's best to the next", async () => {
    const { islands } = await run(scripted([1, 2, 3]), { allocation: { migrateEvery: 3 } }, 3);
    expect(islands.map(({ best, size }) => [best.score, size])).toEqual([
      [3, 3],
      [2, 3],
      [3, 3],
    ]);
  });

  test('gives more of the advice that bears fruit, and writes new advice from its record', async () => {
    const script = scripted(
      (count, text) => (text.includes('## Advice\n\nHint 2.') ? count : -count),
      (_, count) => `Hint ${count}.`,
    );
    const { prompts, asides } = await run(script, { memory: { advice: { every: 10, size: 3 } } }, 100);
    const uses = (hint) => prompts.filter(({ text }) => text.includes(`Hint ${hint}.`)).length;
    expect(uses(2)).toBeGreaterThan(2 * Math.max(uses(1), uses(3), uses(4)));
    expect(asides.at(-1).text).toMatch(/first\n\n- \(\d+ gains in \d+ tries\) Hint 2\./);
  });
});

describe('funsearch', () => {
  const run = (values, settings, candidates, scorer = toyScorer()) =>
    searchInMemory({ strategy: 'funsearch', script: scripted(values), scorer, settings, budget: { candidates } });

  test('shows two versions, the worse first, once there are two', async () => {
    const { prompts } = await run(climbing, { islands: 1 }, 8);
    expect(prompts[0].text).not.toContain('successive versions');
    const { text } = prompts.at(-1);
    expect(text).toMatch(/## Another parent[^]*## The current program[^]*successive versions/);
    expect(valuesUnder('Another parent', text)[0]).toBeLessThan(valuesUnder(CURRENT, text)[0]);
  });

  test.each([
    [{ candidates: 100 }, 2, 34],
    [{ candidates: 9000, calls: 300 }, 6, 101],
    [{ evaluations: 3000 }, 10, 1001],
    [{ seconds: 60 }, 10, 400],
  ])('under the budget %j has %i islands, and resets after %i outcomes', async (limits, islands, resetEvery) => {
    const budget = { ...limits, targetScore: 0 };
    const { row } = await searchInMemory({ strategy: 'funsearch', script: scripted(climbing), budget });
    expect(row.settings).toMatchObject({ islands, allocation: { resetEvery } });
  });

  test('tells equal scores apart by their cases', async () => {
    const scorer = toyScorer((value) => ({ score: 1, cases: { odd: value % 2, even: 1 - (value % 2) } }));
    const { prompts } = await run(climbing, { islands: 1, samples: 1 }, 12, scorer);
    for (const { text } of prompts.slice(1))
      expect((valuesUnder('Another parent', text)[0] + valuesUnder(CURRENT, text)[0]) % 2).toBe(1);
  });

  test("starts the worse half again from a survivor's best, after a count of outcomes", async () => {
    const search = await run([1, 8, 2, 9], { islands: 4, samples: 1, allocation: { resetEvery: 4 } }, 4);
    const reseeded = [expect.toBeOneOf([8, 9])];
    expect(search.islands.map((island) => scoresOn(search, island))).toEqual([reseeded, [0, 8], reseeded, [0, 9]]);
  });
});

describe('shinka', () => {
  const run = (script, candidates, options = {}) =>
    searchInMemory({ strategy: 'shinka', script, budget: { candidates }, ...options });

  test('mixes edits, rewrites and crossovers six to three to one', async () => {
    const { children } = await run(scripted(climbing), 300, { settings: { gates: { novelty: null } } });
    const share = (name) => children.filter(({ operator }) => operator === name).length / children.length;
    expect(['edit', 'rewrite', 'crossover'].map(share)).toEqual([0.6, 0.3, 0.1].map((x) => expect.closeTo(x, 1)));
  });

  test('rewrites its scratchpad after ten outcomes, and puts one recommendation in each prompt', async () => {
    const script = scripted(climbing, () => '1. Go north.\n2. Go south.');
    const { prompts, asides } = await run(script, 19, { settings: { gates: { novelty: null } } });
    expect(asides).toHaveLength(1);
    expect(asides[0].text).toContain('Try 10. => score 10, a gain');
    const given = prompts.map(({ text }) => (text.match(/Go \w+/g) ?? []).join());
    expect(new Set(given.slice(0, 10))).toEqual(new Set(['']));
    expect(new Set(given.slice(10))).toEqual(new Set(['Go north', 'Go south']));
  });

  const bulk = Array.from({ length: 200 }, (_, index) => `\nexport const c${index} = ${index};`).join('');
  const nearCopies = (verdict) =>
    run(
      scripted(
        (count) => replyWith(count, 'A touch.', bulk),
        () => `Verdict: ${verdict}`,
      ),
      4,
      { problem: toyProblem({}, { 'seed.ts': codeFor(0, bulk) }), settings: { islands: 1 } },
    );

  test('spends no evaluation on a near-copy, but lets one through after three', async () => {
    const { children, row } = await nearCopies('same');
    expect(children.map(({ status }) => status)).toEqual(['screened', 'screened', 'screened', 'scored']);
    expect(children[0].error).toContain('Nearly the same as candidate 0');
    expect(row.usage.evaluations).toBe(1 + 1);
  });

  test('lets the judge pass a small change that matters, from its diff', async () => {
    const { row, asides } = await nearCopies('different');
    expect(row.usage.evaluations).toBe(1 + 4);
    expect(asides[0].text).toContain('+export const value = 1;');
    expect(asides[0].text).not.toContain('c100');
  });

  test('goes by embeddings where they are configured, and pays once for each', async () => {
    const embedded = [];
    const usage = { inputTokens: 1, outputTokens: 0, usd: 0, estimated: false };
    const embed = async (text) => (embedded.push(text), { vector: text.includes('7') ? [0, 1] : [1, 0.01], usage });
    const catalog = { embedder: { name: 'scripted embeddings', price: () => 0, embed } };
    const settings = { islands: 1, gates: { novelty: { judge: false } } };
    const { children } = await run(scripted([1, 7, 77]), 3, { catalog, settings });
    expect(children.map(({ status }) => status)).toEqual(['screened', 'scored', 'screened']);
    expect(embedded.sort()).toEqual([0, 1, 7, 77].map((value) => codeFor(value)).sort());
  });
});

describe('guided-evolution', () => {
  const block = (code) => `// EVOLVE-BLOCK-START\n${code}// EVOLVE-BLOCK-END\n`;
  const problem = toyProblem({}, { 'seed.ts': block(codeFor(0)) + block('export const other = 0;\n') });
  const oneBlock = (count, text) =>
    text.includes('Block 1 of') ? replyWith(count) : `Other.\n\`\`\`ts\nexport const other = ${count};\n\`\`\``;
  const run = (options) =>
    searchInMemory({
      strategy: 'guided-evolution',
      script: scripted(oneBlock),
      budget: { candidates: 60 },
      ...options,
    });

  test('changes one block at a time, in varied voices and at varied temperatures', async () => {
    const { children, prompts, run: search, population } = await run({ problem });
    const linesOf = async (candidate) => (await search.history.programOf(candidate)).files['seed.ts'].split('\n');
    for (const child of children) {
      const [before, after] = await Promise.all([population.get(child.parents[0]), child].map(linesOf));
      expect(after.flatMap((line, at) => (line === before[at] ? [] : at))).toEqual([1 + 3 * child.block.index]);
    }
    expect(new Set(children.map((child) => child.block.index)).size).toBe(2);
    const mutations = prompts.filter((_, index) => children[index].operator === 'persona');
    expect(new Set(mutations.map(({ text }) => /Your task\n\n(.{8})/.exec(text)[1])).size).toBe(4);
    expect(new Set(mutations.map(({ temperature }) => temperature)).size).toBe(mutations.length);
    expect(mutations.every(({ temperature }) => temperature >= 0.02 && temperature <= 0.35)).toBe(true);
  });

  test('shows how a block of an elite has changed since the seed, and merges blocks of two parents', async () => {
    const { children, prompts } = await run({ problem });
    const promptOf = (operator) => prompts[children.findLastIndex((child) => child.operator === operator)].text;
    expect(promptOf('transfer')).toMatch(
      /began like this:\s+```\w+\nexport const (\w+) = 0;[^]*became this:[^]*\1 = [1-9]/,
    );
    expect(promptOf('merge')).toMatch(/## Another parent[^]*Merge the two versions/);
  });

  test('does not quote an only block a second time', async () => {
    const { prompts } = await run({ script: scripted([1]), budget: { candidates: 1 } });
    expect(prompts[0].text.split(codeFor(0))).toHaveLength(2);
    expect(prompts[0].text).toContain('All of seed.ts.');
  });

  test('names the block again when it has a reply repaired', async () => {
    const script = scripted((count, text) => (count === 1 ? 'Hm.\nNo.' : oneBlock(count, text)));
    const { prompts, children } = await run({ problem, script, settings: { repairs: 1 }, budget: { candidates: 2 } });
    const [asked, askedAgain] = prompts.map(({ text }) => /Block \d of/.exec(text)[0]);
    expect(askedAgain).toBe(asked);
    expect(children.map(({ status }) => status)).toEqual(['unusable', 'scored']);
  });
});
