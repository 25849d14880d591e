/** Writes docs/settings.md from the schemas that read those settings. */
import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { z } from 'zod';
import { agentEntry, modelEntry, settingsFile } from '../server/models/settings.ts';
import { Manifest } from '../server/problems/manifest.ts';
import { Repository } from '../server/problems/repository.ts';
import { allocations } from '../server/search/strategy/allocation/index.ts';
import { gates } from '../server/search/strategy/gates/index.ts';
import { memories } from '../server/search/strategy/memory/index.ts';
import { operators } from '../server/search/strategy/operators/index.ts';
import { selections } from '../server/search/strategy/selection/index.ts';
import type { Part } from '../server/search/strategy/types.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const OR = new Intl.ListFormat('en-GB', { type: 'disjunction' });

const code = (value: unknown): string => `\`${String(value)}\``;

function jsonSchemaOf(schema: z.ZodType): Schema {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
}

function fieldsOf({ properties = {} }: Schema): [string, Schema][] {
  return Object.entries(properties as Record<string, Schema>);
}

/** An object gets a row for each of its keys if they are all described, and otherwise one row. */
function rowsOf(schema: Schema, skipped: string[], owner?: string): string[] {
  return fieldsOf(schema).flatMap(([key, field]) => {
    if (skipped.includes(key)) return [];
    const path = owner ? `${owner}.${key}` : key;
    if (field.properties && fieldsOf(field).every(([, { description }]) => description)) return rowsOf(field, [], path);
    if (!field.description) throw new Error(`The setting ${path} has no description. Give it one.`);
    const isPlain = field.default !== undefined && typeof field.default !== 'object';
    const required = owner ? `required in ${code(owner)}` : 'required';
    const usual = schema.required?.includes(key) ? required : isPlain ? code(field.default) : '';
    const choices = field.enum ? ` (${OR.format(field.enum.map(code))})` : '';
    return `| ${code(path)} | ${usual} | ${field.description}${choices} |`;
  });
}

function table(schema: z.ZodType, skipped: string[] = []): string {
  return ['| Key | Default | Meaning |', '| - | - | - |', ...rowsOf(jsonSchemaOf(schema), skipped)].join('\n');
}

/** A table of the keys that are not simply a model's. */
function tableBesideModel(schema: z.ZodObject): string {
  const shared = Object.keys(schema.shape).filter((key) => schema.shape[key] === Reflect.get(modelEntry.shape, key));
  return `${table(schema, shared)}\n\nAs for a model: ${shared.map(code).join(', ')}.`;
}

function partsTable(kind: string, parts: Record<string, Part<unknown>>): string {
  const rows = Object.entries(parts).flatMap(([name, { settings }]) => {
    const defaults = Object.entries(settings.parse({})).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
    return defaults.length > 0 ? `| ${code(name)} | ${code(defaults.join(', '))} |` : [];
  });
  return [`| ${kind} | Defaults |`, '| - | - |', ...rows].join('\n');
}

export function settingsPage(): Promise<string> {
  const { embeddings, research } = settingsFile.shape;
  const page = `# Settings

\`npm run docs\` generates this page from the schemas. [Operating](operating.md#environment) lists the environment variables.

## problem.yaml

${table(Manifest, ['repository'])}

### repository

These keys under \`repository\` replace a seed and an evaluator with [a git repository](repositories.md). Each has a flag of
its name, such as \`--held-out\`. The flags \`--goal\`, \`--minimize\` and \`--timeout\` set \`description\`, \`direction\` and
\`limits.seconds\`.

${table(Repository, ['start'])}

## ramify.yaml

### Models

An entry of [\`models\`](models.md):

${table(modelEntry)}

### Agents

An entry of \`models\` that is [a coding agent](agents.md):

${tableBesideModel(agentEntry)}

### Embeddings

${tableBesideModel(embeddings.unwrap().unwrap())}

### Research

${tableBesideModel(research.unwrap().unwrap())}

## Parts of a strategy

A strategy may change these defaults of its [parts](strategies.md#parts). Each part's file in \`server/search/strategy/\`
explains them.

${partsTable('Allocation', allocations)}

${partsTable('Selection', selections)}

${partsTable('Operator', operators)}

${partsTable('Memory', memories)}

${partsTable('Gate', gates)}
`;
  return format(page, { parser: 'markdown' });
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  await writeFile(new URL('../docs/settings.md', import.meta.url), await settingsPage());
