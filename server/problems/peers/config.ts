import { posix } from 'node:path';
import type { z } from 'zod';
import { clip } from '../../../worker/text.ts';
import { Refusal } from '../../errors.ts';
import { explain } from '../../validate.ts';
import { type Folder, matching, textOf } from '../layout.ts';
import type { Manifest } from '../manifest.ts';
import { isRecord } from '../settings.ts';
import { readSettings } from '../yaml.ts';

/** What another tool's folder says, in the terms of our manifest. */
export type Imported = Pick<Manifest, 'format' | 'limits' | 'params' | 'enforceBlocks' | 'search'> & {
  seed: string;
  evaluator: string;
  description: string | undefined;
};

/** Neither tool limits memory, and numeric libraries reserve a lot of it. */
export const MEMORY_MB = 4096;

export const LONGEST_SECONDS = 86_400;

/** Another tool's settings, by `section.key`. It remembers which were used, so that each can be reported. */
export class Config {
  readonly #settings = new Map<string, { value: unknown; place: string }>();
  readonly #mapped = new Map<string, string>();
  readonly remarks: string[] = [];

  set(key: string, value: unknown, place: string): void {
    this.#settings.set(key, { value: value === undefined ? this.#settings.get(key)?.value : value, place });
  }

  /** Reads the first of several YAML files, and says so. */
  load(folder: Folder, [file, ...others]: string[], sectionOf = (name: string): string => name): void {
    if (file === undefined) return;
    if (others.length > 0)
      this.remarks.push(`Read ${file}, and ignored ${others.join(', ')}. To use another, name it config.yaml.`);
    const { value, placeOf } = readSettings(file, textOf(folder, file), { lenient: true });
    for (const [name, section] of Object.entries(isRecord(value) ? value : {})) {
      if (!isRecord(section)) this.set(name, section, placeOf([name]));
      else
        for (const key of Object.keys(section))
          this.set(`${sectionOf(name)}.${key}`, section[key], placeOf([name, key]));
    }
  }

  /** The value of a setting, if it is given. `target` is the field of our manifest that it becomes. */
  take<Value>(key: string, schema: z.ZodType<Value>, target: string): Value | undefined {
    const { value, place } = this.#settings.get(key) ?? {};
    if (value === undefined || value === null) return undefined;
    const parsed = schema.safeParse(value);
    if (!parsed.success) throw new Refusal(`${place}: ${key}: ${explain(parsed.error)}. Correct it, or remove it.`);
    this.#mapped.set(key, target);
    return parsed.data;
  }

  /** Names every setting as mapped or ignored. */
  notes(): string[] {
    const ignored = [...this.#settings.keys()].filter((key) => !this.#mapped.has(key));
    const isAboutModels = (key: string): boolean => /llm|model|api_(key|base)/.test(key);
    const listed = (keys: string[], why: string): string[] =>
      keys.length > 0 ? [`Ignored, as ${why}: ${clip(keys.join(', '), 4000)}.`] : [];
    return [
      ...[...this.#mapped].map(([key, target]) => `Mapped ${key} to ${target}.`),
      ...listed(ignored.filter(isAboutModels), "models come from the server's own settings"),
      ...listed(
        ignored.filter((key) => !isAboutModels(key)),
        'the strategy and the server decide these',
      ),
      ...this.remarks,
    ];
  }
}

/** The files that match each pattern in turn; among equals, shorter names first. */
export function preferring(folder: Folder, ...patterns: RegExp[]): string[] {
  const ranked = patterns.flatMap((pattern) => matching(folder, pattern).sort((a, b) => a.length - b.length));
  return [...new Set(ranked)];
}

/** Configs name files from wherever the tool was started, so only the end of the path can be relied on. */
export function located(folder: Folder, given: string | undefined): string | undefined {
  const steps = posix.normalize(given?.replaceAll('\\', '/') ?? '.').split('/');
  return steps.map((_, index) => steps.slice(index).join('/')).find((path) => folder.has(path));
}
