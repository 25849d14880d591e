/** All that differs between agents: how each is called, what it needs of the user's, and how it tells what it does. */
import type { AgentName } from '../../models/settings.ts';
import type { Allowance } from '../../models/turn.ts';
import { claudeEvent, codexEvent, geminiEvent, opencodeEvent, type Reader } from './events.ts';

export interface Call {
  tools: boolean;
  allowance: Allowance;
  /** Its own, for this turn. */
  home: string;
}

export interface Kind {
  /** The task comes on standard input. None asks before it acts, since Ramify's sandbox is what confines it. */
  call(call: Call): { args: string[]; env?: Record<string, string>; files?: Record<string, string> };
  /** The variables that it gets, beside those of toolchains. */
  variables(model: string | undefined): RegExp;
  /** In the home folder. It may write to these, since a login is renewed as it is used. */
  logins: string[];
  /** In the home folder. It gets copies. */
  settings: string[];
  /** Without one, all that it prints is its message. */
  read?: Reader;
}

const CLAUDE_TOOLS = 'Bash,Read,Edit,Write,Glob,Grep';
const CODEX_TOOLS = ['shell_tool', 'view_image', 'multi_agent', 'goals', 'sleep_tool', 'image_generation'];
/** They reach the user's accounts, or keep a turn that has no network from ending. */
const CODEX_NEVER = ['apps', 'plugins', 'unbounded_connection_retries'];

export const KINDS: Record<AgentName, Kind> = {
  claude: {
    call: ({ tools, allowance: { usd } }) => ({
      args: [
        ...'-p --output-format stream-json --verbose --no-session-persistence --strict-mcp-config'.split(' '),
        ...(usd === undefined ? [] : ['--max-budget-usd', String(usd)]),
        ...(tools
          ? ['--permission-mode', 'acceptEdits', '--tools', CLAUDE_TOOLS, '--allowedTools', CLAUDE_TOOLS]
          : ['--tools', '', '--system-prompt', 'Answer the message.']),
      ],
      env: {
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_MAX_RETRIES: '4',
        BASH_DEFAULT_TIMEOUT_MS: '86400000',
      },
    }),
    variables: () => /^(ANTHROPIC_|CLAUDE_CODE_(OAUTH_TOKEN$|USE_))/,
    logins: ['.claude/.credentials.json'],
    settings: ['.claude/settings.json'],
    read: claudeEvent,
  },
  codex: {
    call: ({ tools }) => ({
      args: [
        ...'exec --json --ephemeral --skip-git-repo-check -c web_search=disabled --sandbox'.split(' '),
        tools ? 'danger-full-access' : 'read-only',
        // Unlike --disable, this takes a feature that the installed version does not know.
        ...[...CODEX_NEVER, ...(tools ? [] : CODEX_TOOLS)].flatMap((name) => ['-c', `features.${name}=false`]),
      ],
    }),
    variables: () => /^CODEX_(API_KEY|ACCESS_TOKEN)$/,
    logins: ['.codex/auth.json'],
    settings: ['.codex/config.toml'],
    read: codexEvent,
  },
  gemini: {
    call: ({ tools, home }) => ({
      args: [
        ...'--output-format stream-json --skip-trust'.split(' '),
        ...(tools ? ['--approval-mode', 'yolo'] : ['--policy', `${home}/no-tools.toml`]),
      ],
      env: { GEMINI_SANDBOX: 'false', GEMINI_CLI_NO_RELAUNCH: 'true', NO_BROWSER: 'true' },
      files: { 'no-tools.toml': '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n' },
    }),
    variables: () => /^(GEMINI_(API_KEY|MODEL)$|GOOGLE_(API_KEY$|CLOUD_|GEMINI_|GENAI_|VERTEX_))/,
    logins: ['.gemini/oauth_creds.json'],
    settings: ['.gemini/settings.json', '.gemini/.env'],
    read: geminiEvent,
  },
  opencode: {
    call: ({ tools }) => ({
      // With a title, it makes no request for one, which it would not count.
      args: 'run --format json --title Ramify'.split(' '),
      env: {
        OPENCODE_PERMISSION: JSON.stringify(tools ? { '*': 'allow', question: 'deny' } : { '*': 'deny' }),
        OPENCODE_DISABLE_AUTOUPDATE: '1',
      },
    }),
    variables: (model = '') =>
      new RegExp(`^(OPENCODE|${/^\w*/.exec(model)?.[0].toUpperCase()})_(API_KEY|BASE_URL|CONFIG)`),
    logins: ['.local/share/opencode/auth.json'],
    settings: ['.config/opencode/opencode.json', '.config/opencode/opencode.jsonc', '.local/state/opencode/model.json'],
    read: opencodeEvent,
  },
};

export const ANY_COMMAND: Kind = {
  call: ({ tools }) => ({ args: [], env: { RAMIFY_TASK: tools ? 'edit' : 'answer' } }),
  variables: () => /^$/,
  logins: [],
  settings: [],
};
