import { setTimeout as delay } from 'node:timers/promises';
import type { CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { messageOf } from '../../../worker/text.ts';
import { strict } from '../../validate.ts';
import { ApiError, type Client } from '../client.ts';
import { cut, LENGTHS, texts } from './reply.ts';

/** What a transport lends to the tools. They act only through the API, whose rules of access therefore hold. */
export interface Host {
  connect(): Promise<Client>;
  /** Only where the caller shares the disk, which is over standard input and output. */
  readFolder?(path: string): Promise<{ archive: Uint8Array; name: string }>;
}

export type Tool = (server: McpServer, host: Host) => void;

interface Definition<Shape extends z.ZodRawShape> {
  description: string;
  input: Shape;
  /** Lets a client call it without asking its user. */
  readOnly?: true;
  /** It writes, but a second call does no harm. */
  repeatable?: true;
  call(input: z.output<z.ZodObject<Shape>>, client: Client, signal: AbortSignal): Promise<CallToolResult>;
}

export const Id = z.string().min(1);

/** Clients commonly give up on a call after a minute. */
export const Wait = z.number().min(0).max(50).default(30).describe('The most seconds to wait');

/** The server of a `ramify run` goes as soon as its search ends, which is just when an agent is asking about that. */
const RETRIES = { count: 2, milliseconds: 1500, statuses: [0, 503] };

export function tool<Shape extends z.ZodRawShape>(name: string, definition: Definition<Shape>): Tool {
  const { description, input, readOnly = false, repeatable = readOnly, call } = definition;
  const inputSchema: z.ZodType = strict(input);
  const annotations = { readOnlyHint: readOnly, openWorldHint: false };
  return (server, { connect }) =>
    server.registerTool(name, { description, inputSchema, annotations }, async (given, { mcpReq: { signal } }) => {
      for (let retries = repeatable ? RETRIES.count : 0; ; retries--) {
        try {
          return await call(given as z.output<z.ZodObject<Shape>>, await connect(), signal);
        } catch (error) {
          const mayPass = error instanceof ApiError && RETRIES.statuses.includes(error.status);
          if (!mayPass || retries === 0) return { ...texts(cut(messageOf(error), LENGTHS.facts)), isError: true };
          await delay(RETRIES.milliseconds, undefined, { signal });
        }
      }
    });
}
