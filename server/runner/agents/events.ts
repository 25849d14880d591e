/** Each agent prints a line of JSON for each event. A field that is missing or odd must not cost the turn. */
import { z } from 'zod';
import type { Transcript } from './transcript.ts';

export type Reader = (event: unknown, transcript: Transcript) => void;

const text = z.string().catch('');
const amount = z.number().min(0).max(1e8).catch(0);
const input = z.record(z.string(), z.unknown()).catch({});

/** An object that reads as an empty one where it is absent. */
function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => (value instanceof Object && !Array.isArray(value) ? value : {}), z.object(shape));
}

function list<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(item).catch([]);
}

function reader<Event>(schema: z.ZodType<Event>, read: (event: Event, transcript: Transcript) => void): Reader {
  return (event, transcript) => read(schema.parse(event), transcript);
}

const claudeUsage = fields({
  input_tokens: amount,
  output_tokens: amount,
  cache_read_input_tokens: amount,
  cache_creation_input_tokens: amount,
}).transform(({ cache_read_input_tokens: cached, cache_creation_input_tokens: written, ...usage }) => ({
  input: usage.input_tokens + cached + written,
  output: usage.output_tokens,
  cached,
  written,
}));

const claudeContent = z
  .string()
  .or(list(fields({ text })).transform((parts) => parts.map((part) => part.text).join('\n')));

export const claudeEvent = reader(
  fields({
    type: text,
    subtype: text,
    error: text,
    result: text,
    is_error: z.boolean().catch(false),
    total_cost_usd: amount,
    usage: claudeUsage,
    message: fields({
      id: text,
      model: text,
      usage: claudeUsage,
      content: list(
        fields({ type: text, text, id: text, name: text, input, tool_use_id: text, content: claudeContent }),
      ),
    }),
  }),
  ({ type, message, ...event }, transcript) => {
    if (type === 'result') {
      transcript.isComplete = true;
      transcript.error = event.is_error ? event.result || event.subtype : undefined;
      transcript.usd = event.total_cost_usd || undefined;
      if (event.usage.input > 0) transcript.count(event.usage);
    }
    if (event.error) transcript.error = event.error;
    else if (type === 'assistant' || type === 'user') {
      if (type === 'assistant') transcript.count(message.usage, message.id);
      transcript.model ||= message.model;
      for (const part of message.content) {
        if (part.type === 'text' && type === 'assistant') transcript.say(part.text);
        if (part.type === 'tool_use') transcript.use(part.name, part.input, part.id);
        if (part.type === 'tool_result') transcript.answer(part.tool_use_id, part.content);
      }
    }
  },
);

export const codexEvent = reader(
  fields({
    type: text,
    message: text,
    error: fields({ message: text }),
    usage: fields({ input_tokens: amount, cached_input_tokens: amount, output_tokens: amount }),
    item: fields({
      id: text,
      type: text,
      text,
      command: text,
      aggregated_output: text,
      changes: list(fields({ path: text })),
    }),
  }),
  ({ type, item, usage, error, message }, transcript) => {
    if (type === 'error' || type === 'turn.failed') transcript.error = error.message || message;
    if (type === 'turn.completed') {
      transcript.isComplete = true;
      transcript.error = undefined;
      transcript.count({
        input: usage.input_tokens,
        output: usage.output_tokens,
        cached: usage.cached_input_tokens,
        written: 0,
      });
    }
    if (type === 'item.started' && item.command) transcript.add({ kind: 'run', text: item.command }, item.id);
    if (type !== 'item.completed') return;
    if (item.type === 'agent_message') transcript.say(item.text);
    for (const { path } of item.changes) transcript.add({ kind: 'edit', text: path });
    transcript.answer(item.id, item.aggregated_output);
  },
);

export const geminiEvent = reader(
  fields({
    type: text,
    role: text,
    content: text,
    tool_name: text,
    tool_id: text,
    parameters: input,
    output: text,
    error: fields({ message: text }),
    stats: fields({ input_tokens: amount, total_tokens: amount, cached: amount }),
  }),
  ({ type, stats, error, ...event }, transcript) => {
    if (type === 'message' && event.role === 'assistant') transcript.say(event.content, { piece: true });
    if (type === 'tool_use') transcript.use(event.tool_name, event.parameters, event.tool_id);
    if (type === 'tool_result') transcript.answer(event.tool_id, event.output || error.message);
    if (type !== 'result') return;
    transcript.isComplete = true;
    transcript.error = error.message || undefined;
    // Thinking is counted in the total alone.
    const output = Math.max(0, stats.total_tokens - stats.input_tokens);
    transcript.count({ input: stats.input_tokens, output, cached: stats.cached, written: 0 });
  },
);

export const opencodeEvent = reader(
  fields({
    type: text,
    error: fields({ name: text, data: fields({ message: text }) }),
    part: fields({
      id: text,
      text,
      tool: text,
      reason: text,
      cost: amount,
      state: fields({ input, output: text, error: text }),
      tokens: fields({
        input: amount,
        output: amount,
        reasoning: amount,
        cache: fields({ read: amount, write: amount }),
      }),
    }),
  }),
  ({ type, part, error }, transcript) => {
    if (type === 'text') transcript.say(part.text);
    if (type === 'error') transcript.error = error.data.message || error.name;
    if (type === 'tool_use') {
      transcript.use(part.tool, part.state.input, part.id);
      transcript.answer(part.id, part.state.output || part.state.error);
    }
    if (type !== 'step_finish') return;
    const { input, output, reasoning, cache } = part.tokens;
    const tokens = { input: input + cache.read + cache.write, output: output + reasoning };
    transcript.count({ ...tokens, cached: cache.read, written: cache.write }, part.id);
    transcript.isComplete = part.reason !== 'tool-calls';
    // It gives 0 for a model whose price it does not know.
    if (part.cost > 0) transcript.usd = (transcript.usd ?? 0) + part.cost;
  },
);
