import { readdirSync, readFileSync } from 'node:fs';
import Mustache from 'mustache';
import { assetUrl } from '../../../worker/launch.ts';
import { messageOf } from '../../../worker/text.ts';
import { Refusal } from '../../errors.ts';
import { suggest } from '../../validate.ts';

export type View = Record<string, unknown>;

const FOLDER = assetUrl('server/search/prompt/templates/');

const OURS = new Map(
  readdirSync(FOLDER).map((file) => [file.replace(/\.md$/, ''), readFileSync(new URL(file, FOLDER), 'utf8')]),
);

/** Every tag that names something, at any depth. */
function tagsOf(spans: Mustache.TemplateSpans): { tag: string; isInclude: boolean }[] {
  return spans.flatMap(([type, tag, , , inner]) => [
    ...(['name', '&', '#', '^', '>'].includes(type) ? [{ tag, isInclude: type === '>' }] : []),
    ...(Array.isArray(inner) ? tagsOf(inner) : []),
  ]);
}

/** The values that our template of this name uses, itself or through those that it includes. */
function valuesOf(name: string): string[] {
  const tags = tagsOf(Mustache.parse(OURS.get(name) ?? ''));
  return [...new Set(tags.flatMap(({ tag, isInclude }) => (isInclude ? valuesOf(tag) : tag)))];
}

/** Mustache leaves a blank for a value that it does not know, and the search would pay for prompts with holes. */
function vet(name: string, text: string): void {
  let spans: Mustache.TemplateSpans;
  try {
    spans = Mustache.parse(text);
  } catch (error) {
    throw new Refusal(`prompts/${name}: ${messageOf(error)}. Close every {{tag}} and {{#section}}.`);
  }
  // Including only what ours includes rules out cycles.
  const includes = tagsOf(Mustache.parse(OURS.get(name) ?? '')).flatMap(({ tag, isInclude }) => (isInclude ? tag : []));
  for (const { tag, isInclude } of tagsOf(spans)) {
    const [known, what] = isInclude ? [includes, 'cannot include'] : [valuesOf(name), 'has no value named'];
    if (!known.includes(tag) && (isInclude || tag !== '.'))
      throw new Refusal(`prompts/${name}: it ${what} "${tag}". ${suggest(tag, known)}`);
  }
}

/** Our templates speak of programs and code. Tags keep their names. */
function inWordsForText(template: string): string {
  return template.replace(/\{\{.*?\}\}|\b(?:program|code(?! fence))(?=s?\b)/g, (found) =>
    found[0] === '{' ? found : 'text',
  );
}

/** All the wording that a model reads: Mustache templates, of which a problem may replace any. */
export class Templates {
  readonly #texts: Map<string, string>;

  constructor(
    overrides: Record<string, string>,
    private readonly isText = false,
  ) {
    for (const [name, text] of Object.entries(overrides)) {
      if (!OURS.has(name))
        throw new Refusal(`prompts/${name}: there is no such template. ${suggest(name, [...OURS.keys()])}`);
      vet(name, text);
    }
    const ours = [...OURS].map(([name, text]) => [name, this.worded(text)] as const);
    this.#texts = new Map([...ours, ...Object.entries(overrides)]);
  }

  /** Our own words, for this kind of program. */
  worded(text: string): string {
    return this.isText ? inWordsForText(text) : text;
  }

  render(name: string, view: View): string {
    const text = this.#texts.get(name);
    if (text === undefined) throw new Error(`There is no template named ${name}`);
    return Mustache.render(text, view, (included) => this.#texts.get(included), { escape: String }).trim();
  }
}
