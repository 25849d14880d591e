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

/** All the wording that a model reads: Mustache templates, of which a problem may replace any. */
export class Templates {
  readonly #texts: Map<string, string>;

  constructor(overrides: Record<string, string>) {
    for (const [name, text] of Object.entries(overrides)) {
      if (!OURS.has(name))
        throw new Refusal(`prompts/${name}: there is no such template. ${suggest(name, [...OURS.keys()])}`);
      try {
        Mustache.parse(text);
      } catch (error) {
        throw new Refusal(`prompts/${name}: ${messageOf(error)}. Close every {{tag}} and {{#section}}.`);
      }
    }
    this.#texts = new Map([...OURS, ...Object.entries(overrides)]);
  }

  render(name: string, view: View): string {
    const text = this.#texts.get(name);
    if (text === undefined) throw new Error(`There is no template named ${name}`);
    return Mustache.render(text, view, undefined, { escape: String }).trim();
  }
}
