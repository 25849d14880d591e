/** One turn of an agent: from a leased prompt to its answer. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { sandboxAdvice } from '../../../worker/process/confinement.ts';
import type { Ending, Sandbox } from '../../../worker/process/sandbox.ts';
import { remove, Workspace } from '../../../worker/process/workspace.ts';
import type { PromptLease } from '../../api/types.ts';
import type { Environment } from '../../config.ts';
import type { AgentSettings } from '../../models/config.ts';
import type { PromptAnswer } from '../../models/external.ts';
import { parseJson } from '../../models/lenient.ts';
import { pricesOf } from '../../models/listing.ts';
import type { Usage } from '../../models/model.ts';
import { Redactor } from '../../models/redact.ts';
import { estimateTokens } from '../../models/tokens.ts';
import type { Changes, Cutoff, Progress } from '../../models/turn.ts';
import { costOf } from '../../models/usage.ts';
import { changesIn, writeFiles } from './folder.ts';
import { Home } from './home.ts';
import { launch, offerScore, type Places } from './launch.ts';
import type { Reach } from './reach.ts';
import type { Kind } from './table.ts';
import { Transcript } from './transcript.ts';

const USED_UP =
  /usage.?limit|rate.?limit|hit your .*limit|limit reached|quota|credit|billing|too many requests|exhausted|\b(402|429)\b/i;
const NO_LOGIN =
  /\blog(ged)?[ -]?in\b|\bsign(ed)?[ -]?in\b|\bauth(enticat|oriz|\b)|unauthori[sz]ed|api.?key|credential|\b40[13]\b/i;

export interface Agent {
  settings: AgentSettings;
  kind: Kind;
  reach: Reach;
  env: Environment;
  isSandboxed: boolean;
  /** Addresses that it must not reach. */
  shut: URL[];
}

export class Turn {
  readonly #transcript = new Transcript();
  readonly #task: string;
  readonly #redactor: Redactor;
  #places: Places | undefined;
  #sandbox: Sandbox | undefined;
  #complaints = '';
  #imposed: Cutoff | undefined;

  constructor(
    private readonly agent: Agent,
    private readonly lease: PromptLease,
  ) {
    this.#task = lease.messages.map(({ content }) => content).join('\n\n');
    this.#redactor = new Redactor(agent.reach.secrets);
  }

  get progress(): Progress {
    const shown = (text: string): string => this.#tidy(text).replaceAll(`${this.#places?.work}/`, '');
    return { transcript: this.#transcript.actions(shown), changes: this.#changes, usage: this.#usage };
  }

  /** Resolves with what the agent has left, however it ended. */
  async run(score: (changes: Changes) => Promise<string>, stop: AbortSignal): Promise<PromptAnswer> {
    const { agent, lease } = this;
    const { folder, allowance = {} } = lease;
    const [{ root }, done] = [await Workspace.create(), new AbortController()];
    const places = {
      work: join(root, 'work'),
      home: join(root, 'home'),
      tmp: join(root, 'tmp'),
      sockets: join(root, 's'),
    };
    try {
      for (const place of Object.values(places)) mkdirSync(place, { mode: 0o700 });
      const {
        args,
        env = {},
        files = {},
      } = agent.kind.call({ tools: folder !== undefined, allowance, home: places.home });
      const home = new Home(places.home, agent.kind, agent.env, agent.reach.readable);
      this.#redactor.add(home.secrets);
      writeFiles(places.home, files);
      if (folder) {
        writeFiles(places.work, folder.files);
        writeFiles(join(places.work, '.ramify/history'), folder.history);
        await offerScore(places, () => score(this.#changes), done.signal);
      }
      this.#places = places;
      const { model, args: more, timeoutSeconds: seconds } = agent.settings;
      const all = [...args, ...(model ? ['--model', model] : []), ...more];
      const sandbox = await launch({
        ...agent,
        places,
        args: all,
        env,
        writable: home.logins,
        seconds,
        done: done.signal,
      });
      const ending = await this.#attend(sandbox, stop, done.signal).finally(() => home.keepRenewals());
      return {
        reply: this.#tidy(this.#transcript.lastMessage).slice(0, 1e6),
        progress: this.progress,
        cutoff: this.#cutoff(ending),
      };
    } finally {
      this.#places = undefined;
      done.abort();
      await remove(root);
    }
  }

  readonly #tidy = (text: string): string => this.#redactor.reply(stripVTControlCharacters(text));

  get #changes(): Changes {
    const { folder } = this.lease;
    return folder && this.#places ? changesIn(this.#places.work, folder, (text) => this.#redactor.reply(text)) : {};
  }

  /** Where it reports no tokens, the task and its message are all that is known of them. */
  get #usage(): Usage {
    const { tokens, usd, model, isComplete, isEmpty, lastMessage } = this.#transcript;
    const known = {
      input: isEmpty ? 0 : estimateTokens(this.#task),
      output: estimateTokens(lastMessage),
      cached: 0,
      written: 0,
    };
    const { input, output, cached, written } = tokens ?? known;
    const { prices, priced } = this.agent.settings;
    // Claude Code gives the cost only at the end of a turn.
    const listed = model ? pricesOf({ model, listedAs: 'anthropic', parameters: {} }) : undefined;
    const cost =
      costOf(prices, input, output, cached, written) ?? usd ?? costOf(listed, input, output, cached, written);
    const isFree = priced && input + output === 0;
    return {
      inputTokens: Math.ceil(input),
      outputTokens: Math.ceil(output),
      usd: isFree ? 0 : cost,
      estimated: !tokens || !isComplete,
    };
  }

  #attend(sandbox: Sandbox, stop: AbortSignal, done: AbortSignal): Promise<Ending> {
    this.#sandbox = sandbox;
    const leave = (): void => this.#end('crash', 'The turn was cut short, as its runner was stopped.');
    if (stop.aborted) leave();
    stop.addEventListener('abort', leave, { signal: done });
    sandbox.channel(0).end(this.#task);
    sandbox.channel(2).on('data', (text: string) => (this.#complaints = (this.#complaints + text).slice(-8000)));
    createInterface({ input: sandbox.channel(1) }).on('line', (line) => this.#hear(line));
    return sandbox.ended;
  }

  #hear(line: string): void {
    const { read } = this.agent.kind;
    if (!read) return this.#transcript.say(`${line}\n`, { piece: true });
    read(parseJson(line), this.#transcript);
    const { tokens = Infinity, usd = Infinity } = this.lease.allowance ?? {};
    const used = this.#usage;
    if (!this.#transcript.isComplete && (used.inputTokens + used.outputTokens > tokens || (used.usd ?? 0) > usd))
      this.#end('limit', 'The turn was ended, as it had used its share of the budget.');
  }

  #end(cause: Cutoff['cause'], message: string): void {
    this.#imposed ??= { cause, message };
    this.#sandbox?.stop();
  }

  #cutoff({ clean, status, reason }: Ending): Cutoff | undefined {
    const { name, timeoutSeconds } = this.agent.settings;
    const { error, isEmpty, lastMessage } = this.#transcript;
    if (this.#imposed || (clean && !error)) return this.#imposed;
    if (error === 'error_max_budget_usd')
      return { cause: 'limit', message: 'The turn was ended, as it had used its share of the budget.' };
    const last = this.#complaints.trim() || (this.agent.kind.read ? '' : lastMessage);
    const lines = this.#tidy(error ?? last)
      .split('\n')
      .filter((line) => !/^\s+at /.test(line));
    const said = this.#redactor.message(lines.slice(-8).join('\n'));
    const blocked = (message: string): Cutoff => ({
      cause: 'blocked',
      message: `${message}${said && ` It said: ${said}`}`,
    });
    if (said.startsWith('bwrap:')) return blocked(`No sandbox could be started for "${name}". ${sandboxAdvice()}`);
    // What a turn printed before its time ran out is no fault, unless it never began.
    const mayTell = status !== 'timeout' || error !== undefined || isEmpty;
    if (mayTell && USED_UP.test(said))
      return blocked(`"${name}" has reached a usage limit. Resume once that has passed.`);
    if (mayTell && NO_LOGIN.test(said))
      return blocked(`"${name}" has no login that works. Log in with it, or set its key, and resume.`);
    if (status !== 'timeout')
      return {
        cause: 'crash',
        message: `"${name}" ${clean ? 'failed' : reason.replace(/, after printing.*/s, '')}. ${said}`.trim(),
      };
    const late = `"${name}" reached its time limit of ${timeoutSeconds} s`;
    return isEmpty && this.agent.kind.read
      ? blocked(`${late} before it did anything. Check its login, its usage limit and its network.`)
      : { cause: 'limit', message: `${late}.` };
  }
}
