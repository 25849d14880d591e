/** What an agent has said, done and used so far. */
import { clip } from '../../../worker/text.ts';
import { sum } from '../../../worker/statistics.ts';
import { type Action, TURN_LIMITS } from '../../models/turn.ts';

/** `input` includes `cached` and `written`. */
export type Tokens = Record<'input' | 'output' | 'cached' | 'written', number>;

const TOOLS: [Action['kind'], RegExp][] = [
  ['run', /bash|shell/i],
  ['edit', /^(edit|write|write_file|replace|apply_patch)$/i],
  ['read', /^(read|glob|grep|list)/i],
];
const SUBJECTS = ['command', 'file_path', 'filePath', 'pattern', 'path', 'dir_path'];

export class Transcript {
  usd: number | undefined;
  /** The model that it says it uses. */
  model: string | undefined;
  /** The latest fault that it has reported, unless it has got on since. */
  error: string | undefined;
  /** It has reached the end of its turn, so its figures are whole. */
  isComplete = false;
  readonly #actions: Action[] = [];
  readonly #byId = new Map<string, Action>();
  /** For each request. */
  readonly #tokens = new Map<string, Tokens>();

  get tokens(): Tokens | undefined {
    const total = (kind: keyof Tokens): number => sum([...this.#tokens.values()].map((tokens) => tokens[kind]));
    const tokens = {
      input: total('input'),
      output: total('output'),
      cached: total('cached'),
      written: total('written'),
    };
    return tokens.input + tokens.output > 0 ? tokens : undefined;
  }

  get lastMessage(): string {
    return this.#actions.findLast(({ kind }) => kind === 'message')?.text.trim() ?? '';
  }

  get isEmpty(): boolean {
    return this.#actions.length === 0;
  }

  /** A `piece` goes on with the message before it. */
  say(text: string, { piece = false } = {}): void {
    const last = this.#actions.at(-1);
    if (piece && last?.kind === 'message') last.text += text;
    else if (text.trim()) this.add({ kind: 'message', text });
  }

  add(action: Action, id?: string): void {
    this.#actions.push(action);
    if (id) this.#byId.set(id, action);
    this.error = undefined;
  }

  use(tool: string, input: Record<string, unknown>, id: string): void {
    const [kind = 'tool'] = TOOLS.find(([, names]) => names.test(tool)) ?? [];
    const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string');
    this.add({ kind, text: kind !== 'tool' && subject ? subject : `${tool} ${JSON.stringify(input)}` }, id);
  }

  answer(id: string, output: string): void {
    Object.assign(this.#byId.get(id) ?? {}, output && { output });
  }

  /** Without the id of a request, these are the figures of the whole turn. */
  count(tokens: Tokens, request?: string): void {
    if (request === undefined) this.#tokens.clear();
    this.#tokens.set(request ?? '', tokens);
  }

  /** Within the limits, by leaving out the middle. `tidy` comes before a text is cut, which could leave half a key. */
  actions(tidy: (text: string) => string): Action[] {
    const [half, omitted] = [TURN_LIMITS.actions / 2, this.#actions.length - TURN_LIMITS.actions];
    const gap: Action = { kind: 'note', text: `${omitted} steps are left out.` };
    const shown = (text: string): string => clip(tidy(text), TURN_LIMITS.characters);
    return (omitted > 0 ? this.#actions.toSpliced(half, omitted, gap) : this.#actions).map(
      ({ kind, text, output }) => ({
        kind,
        text: shown(text),
        output: output && shown(output),
      }),
    );
  }
}
