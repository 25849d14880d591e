/**
 * A scripted stand-in for the providers of the four agents, on loopback. No model is behind it. It has an agent that
 * offers tools take `steps` through them, one for each request, and then say `closing`.
 */
import { startModelServer } from '../support/model-server.ts';

export const USAGE = { input: 1000, output: 50 };

/** For each API: how many tools have answered, the call of a tool, and the events of a reply. */
const APIS = {
  messages: {
    answered: /"tool_result"/g,
    tools: {
      read: (file_path) => ['Read', { file_path }],
      write: (file_path, content) => ['Write', { file_path, content }],
      run: (command) => ['Bash', { command }],
    },
    events: (id, text, [name, input] = [], { model }) => [
      {
        type: 'message_start',
        message: { id, role: 'assistant', model, content: [], usage: { input_tokens: USAGE.input, output_tokens: 1 } },
      },
      {
        type: 'content_block_start',
        index: 0,
        content_block: name ? { type: 'tool_use', id, name, input: {} } : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index: 0,
        delta: name ? { type: 'input_json_delta', partial_json: JSON.stringify(input) } : { type: 'text_delta', text },
      },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: name ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: USAGE.output },
      },
      { type: 'message_stop' },
    ],
  },
  responses: {
    answered: /"function_call_output"/g,
    tools: {
      read: (path) => ['exec_command', { cmd: `cat ${path}` }],
      write: (path, content) => [
        'exec_command',
        {
          cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch\nEND`,
        },
      ],
      run: (cmd) => ['exec_command', { cmd, yield_time_ms: 30_000 }],
    },
    events: (id, text, [name, input] = []) => [
      {
        type: 'response.output_item.done',
        item: name
          ? { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) }
          : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] },
      },
      {
        type: 'response.completed',
        response: {
          id,
          usage: { input_tokens: USAGE.input, output_tokens: USAGE.output, total_tokens: USAGE.input + USAGE.output },
        },
      },
    ],
  },
  streamGenerateContent: {
    answered: /"functionResponse"/g,
    tools: {
      read: (file_path) => ['read_file', { file_path }],
      write: (file_path, content) => ['write_file', { file_path, content }],
      run: (command) => ['run_shell_command', { command }],
    },
    events: (_, text, [name, args] = []) => [
      {
        candidates: [
          {
            content: { role: 'model', parts: [name ? { functionCall: { name, args } } : { text }] },
            finishReason: 'STOP',
          },
        ],
        usageMetadata: {
          promptTokenCount: USAGE.input,
          candidatesTokenCount: USAGE.output,
          totalTokenCount: USAGE.input + USAGE.output,
        },
      },
    ],
  },
  completions: {
    answered: /"tool_call_id"/g,
    tools: {
      read: (filePath) => ['read', { filePath }],
      write: (filePath, content) => ['write', { filePath, content }],
      run: (command) => ['bash', { command, description: 'A step' }],
    },
    events: (id, content, [name, input] = []) => [
      {
        id,
        choices: [
          {
            index: 0,
            delta: name
              ? { tool_calls: [{ index: 0, id, function: { name, arguments: JSON.stringify(input) } }] }
              : { content },
          },
        ],
      },
      {
        id,
        choices: [{ index: 0, delta: {}, finish_reason: name ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: USAGE.input, completion_tokens: USAGE.output },
      },
    ],
  },
};

/** The names of the tools that a request offers. */
export function toolsIn({ body }) {
  return (body.tools ?? [])
    .flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool)
    .map(({ name, type }) => name ?? type);
}

/** `script` gives `{ steps, closing }`, or else a status for the model server to send. */
export function startStandIn(script) {
  return startModelServer((request) => {
    const api = APIS[/(\w+)(\?.*)?$/.exec(request.path)?.[1]];
    if (!api) return { status: 404 };
    const { steps, closing, ...status } = script(request);
    if (!steps) return status;
    const done = JSON.stringify(request.body).match(api.answered)?.length ?? 0;
    const mayAct = toolsIn(request).includes(api.tools.run('')[0]);
    const [tool, ...args] = (mayAct && steps[done]) || [];
    const events = api.events(`step_${request.index}`, closing, api.tools[tool]?.(...args), request.body);
    return (response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(
        events
          .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
          .join(''),
      );
    };
  });
}

/** What points each agent at the stand-in: variables, and files in its home. */
export function settingsFor(url, hasKey) {
  const [origin, key] = [new URL(url).origin, hasKey ? 'dummy-key-0123456789' : undefined];
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: url, apiKey: key },
    models: { m: { cost: { input: 1, output: 2 } } },
  };
  return {
    claude: { env: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: key } },
    codex: {
      env: { CODEX_API_KEY: key },
      home: {
        '.codex/config.toml': `model = "m"\nmodel_provider = "p"\n[model_providers.p]\nname = "p"\nbase_url = "${url}"\nrequires_openai_auth = true\n`,
      },
    },
    gemini: {
      env: { GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: key, GEMINI_MODEL: 'gemini-2.5-flash' },
      home: {
        '.gemini/settings.json': JSON.stringify({
          security: { auth: { selectedType: 'gemini-api-key' } },
          privacy: { usageStatisticsEnabled: false },
        }),
      },
    },
    opencode: {
      home: { '.config/opencode/opencode.json': JSON.stringify({ model: 'p/m', provider: { p: provider } }) },
    },
  };
}

export const SAVED_TOKEN = 'dummy-token-0123456789';

/** Files such as each agent saves at a login. Gemini CLI would take its own to Google, so it has a key in a file. */
export const LOGINS = {
  claude: {
    '.claude/.credentials.json': JSON.stringify({
      claudeAiOauth: { accessToken: SAVED_TOKEN, expiresAt: 4e12, scopes: ['user:inference'] },
    }),
  },
  codex: { '.codex/auth.json': JSON.stringify({ OPENAI_API_KEY: SAVED_TOKEN }) },
  gemini: { '.gemini/.env': `GEMINI_API_KEY=${SAVED_TOKEN}` },
  opencode: { '.local/share/opencode/auth.json': JSON.stringify({ p: { type: 'api', key: SAVED_TOKEN } }) },
};
