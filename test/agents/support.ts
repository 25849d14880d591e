import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { readModelConfig } from '../../server/models/config.ts';
import { announce, serveAgent } from '../../server/runner/agents/serve.ts';
import { launch } from '../ops/processes.ts';
import { onDisk } from '../problems/samples.ts';
import { findProgram } from '../support/outside.ts';
import { dataFolder } from '../support/service.ts';

/** Shell functions for scripted agents. `spend` and `finish` print events as Claude Code does. */
const TOOLS = String.raw`
guess() { sed "s/=> .*;/=> $1;/" seed.ts > "$TMPDIR/new" && cat "$TMPDIR/new" > seed.ts; }
better() { guess $(( $(sed -n 's/.*=> \([0-9]*\);/\1/p' seed.ts) + 1 )); }
spend() { echo '{"type":"assistant","message":{"id":"'$1'","usage":{"input_tokens":'$2'},"content":[{"type":"text","text":"Done."}]}}'; }
finish() { echo '{"type":"result","total_cost_usd":'$1'}'; }
`;

/** The files of a folder in which ramify.yaml lists one agent: a shell script, with no model behind it. */
export function scripted(script, entry = {}) {
  const models = [{ name: 'mine', command: 'sh agent.sh', ...entry }];
  return { 'agent.sh': `${TOOLS}\n${script}\n`, 'ramify.yaml': JSON.stringify({ models }) };
}

let count = 0;

/** Attaches a runner with a scripted agent, until `leave` or the end of the test. Its user's home folder is new. */
export async function lend({ client }, script, entry = {}, env = {}) {
  vi.stubEnv('HOME', onDisk({}));
  const name = `agent-${++count}`;
  const file = join(onDisk(scripted(script, { name, ...entry })), 'ramify.yaml');
  const [settings] = readModelConfig({ file, env: {} }).agents;
  const stop = new AbortController();
  await announce(client, settings);
  const served = serveAgent(client, settings, { env, sandbox: true, own: [], shut: [] }, stop.signal);
  const leave = () => (stop.abort(), served);
  onTestFinished(leave);
  return { name, leave };
}

/** A candidate, with the transcript of its call as lines. */
export async function childOf(api, search, number = 1) {
  const { body } = await api.get(`/candidates/${search.id}-${number}`);
  return { ...body, steps: body.call?.transcript?.map(({ kind, text }) => `${kind}: ${text.trim()}`) };
}

/** A PATH with common tools alone, so that no test can come upon an agent that the machine has. */
function barePath() {
  const bin = onDisk({});
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of 'bash bwrap cat env git grep ls ps sed sh sleep'.split(' '))
    if (findProgram(name)) symlinkSync(findProgram(name), join(bin, name));
  return bin;
}

/** Runs the command with a new home folder and database, and no variables but `more`. */
export async function userAt(cwd, more = {}) {
  const settings = { PATH: barePath(), HOME: onDisk({}), RAMIFY_DATA: await dataFolder(), ...more };
  onTestFinished(() => rmSync(settings.RAMIFY_DATA, { recursive: true }));
  const start = (...args) => launch(args, settings, cwd);
  async function run(...args) {
    const command = start(...args);
    return { code: await command.ended, said: command.stdout + command.stderr };
  }
  return { settings, start, run };
}
