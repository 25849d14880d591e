import type { Folder } from '../layout.ts';
import { PROBLEM_LIMITS } from '../limits.ts';

const REDACTED = 'redacted';

const NAME = String.raw`(?:api[_-]?(?:key|base|token)|base[_-]?url|azure_endpoint|hf_token)`;

/** Keys that their own form gives away, and the address inside a model's name, as in `local/model@URL`. */
const ANYWHERE = /\b(?:sk-[\w-]{16,}|AIza[\w-]{30,}|(?:hf|gsk)_[A-Za-z0-9]{30,})|(?<=\w@)https?:\/\/[^\s"',\]]+/g;

/** Each pattern keeps its first group. */
const QUOTED = new RegExp(String.raw`(${NAME}["']?\]?[ \t]*[:=][ \t]*(?:&\w+ )?["'])[^"'\n]+`, 'gi');
const PLAIN = new RegExp(String.raw`(${NAME}["']?:[ \t]+(?:&\w+ )?)(?!["'#&>|\s]|null\b)(?:\$\{.*?\}|[^\s,}])+`, 'gi');
const NEXT_LINE = new RegExp(String.raw`(${NAME}:[ \t]*(?:[>|][+-]?)?\n[ \t]+)(?!#)\S*[^\s:](?=\n|$)`, 'gi');
const IN_SHELL = new RegExp(String.raw`(${NAME}=["']?|--${NAME} +["']?)[^\s"']+`, 'gi');

const ALIAS = new RegExp(String.raw`${NAME}:[ \t]+\*([\w-]+)`, 'gi');

/** A YAML alias keeps its value elsewhere, at its anchor. */
function anchorsIn(text: string): RegExp[] {
  const names = Array.from(text.matchAll(ALIAS), ([, name]) => name).slice(0, PROBLEM_LIMITS.yamlAliases);
  return names.map((name) => new RegExp(String.raw`(&${name} +["']?)[^\s"',}]+`, 'g'));
}

function patternsFor(path: string, text: string): RegExp[] {
  if (/\.ya?ml$/.test(path)) return [...anchorsIn(text), QUOTED, PLAIN, NEXT_LINE];
  if (/\.sh$/.test(path)) return [IN_SHELL];
  return /(^|\/)(run_\w+\.py|config[\w.-]*\.(py|json|toml))$/.test(path) ? [QUOTED] : [];
}

/** Takes the endpoints and keys of models out of another tool's configs and launch scripts, comments included. */
export function redacted(folder: Folder, notes: string[]): Folder {
  const changed: string[] = [];
  const files = [...folder].map(([path, content]) => {
    if (typeof content !== 'string' || /^(data\/|problem\.)/.test(path)) return [path, content] as const;
    const text = patternsFor(path, content).reduce(
      (text, pattern) => text.replace(pattern, `$1${REDACTED}`),
      content.replace(ANYWHERE, REDACTED),
    );
    if (text !== content) changed.push(path);
    return [path, text] as const;
  });
  if (changed.length > 0)
    notes.push(`Endpoints and keys are neither used nor stored: removed from ${changed.join(', ')}.`);
  return new Map(files);
}
