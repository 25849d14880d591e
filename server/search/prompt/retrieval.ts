import MiniSearch from 'minisearch';

const PASSAGE_CHARACTERS = 1200;
/** A query as long as a problem's description would be slow, and match everything. */
const QUERY_CHARACTERS = 2000;

const COMMON_WORDS = new Set(
  `and any are but can did does each for from has have how into its may more most must not one only that the their them
  then there this use was what when where which why will with you`.split(/\s+/),
);

function termOf(word: string): string | null {
  const term = word.toLowerCase();
  return term.length < 2 || (term.length < 3 && /^[a-z]+$/.test(word)) || COMMON_WORDS.has(term)
    ? null
    : term.replace(/(?<=[a-z]{2}[^s])s$/, '');
}

/** Finds the items that bear on a query, best first, by BM25. */
export function retriever<Item extends { text: string }>(items: Item[]): (query: string, most: number) => Item[] {
  const index = new MiniSearch<{ id: number; text: string }>({ fields: ['text'], processTerm: termOf });
  index.addAll(items.map(({ text }, id) => ({ id, text })));
  return (query, most) =>
    index
      .search(query.slice(0, QUERY_CHARACTERS))
      .slice(0, most)
      .flatMap(({ id }) => items[id as number] ?? []);
}

/** Cuts a document into passages that fit a prompt: between paragraphs where it can, or else between words. */
export function passagesOf(text: string): string[] {
  const passages: string[] = [];
  for (let start = 0; start < text.length;) {
    const ahead = text.slice(start, start + PASSAGE_CHARACTERS);
    const cuts = ['\n\n', '\n', ' '].map((gap) => ahead.lastIndexOf(gap));
    const cut = ahead.length < PASSAGE_CHARACTERS ? undefined : cuts.find((at) => at > PASSAGE_CHARACTERS / 3);
    passages.push(ahead.slice(0, cut).trim());
    start += cut ?? ahead.length;
  }
  return passages.filter(Boolean);
}
