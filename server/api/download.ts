import { extname } from 'node:path';
import { z } from 'zod';
import { zip } from '../problems/archive.ts';
import { patchBetween } from '../programs/patch.ts';
import { codeOf } from '../programs/program.ts';
import type { HistoryStore } from '../store/history.ts';

export function attachment(body: string | Uint8Array | ReadableStream, type: string, name: string): Response {
  const disposition = `attachment; filename="${name.replace(/[^\w.-]/g, '_')}"`;
  return new Response(body, { headers: { 'content-type': type, 'content-disposition': disposition } });
}

export const PROGRAM_TYPES = ['text/plain', 'application/zip', 'text/x-patch'];

export const FormatQuery = z.object({
  format: z.enum(['program', 'patch']).default('program').describe("A patch makes the program of the search's seed"),
});

/** Its source, a zip where it has several files, or a patch. */
export async function candidateDownload(
  history: HistoryStore,
  candidate: { search: string; program: string },
  name: string,
  { format }: z.output<typeof FormatQuery>,
): Promise<Response> {
  const program = await history.program(candidate.program);
  if (format === 'patch') {
    const seed = await history.program((await history.candidate(candidate.search, 0))?.program ?? candidate.program);
    return attachment(patchBetween(seed, program), 'text/x-patch; charset=utf-8', `${name}.patch`);
  }
  if (Object.keys(program.files).length > 1) return attachment(zip(program.files), 'application/zip', `${name}.zip`);
  return attachment(codeOf(program), 'text/plain; charset=utf-8', name + extname(program.entry));
}

/** An evaluator's SVG. Its policy keeps it inert even when it is opened as a page of its own. */
export function pictureResponse(svg: string): Response {
  const policy = "default-src 'none'; style-src 'unsafe-inline'; sandbox";
  // Without its namespace a browser does not take it for an image.
  const document = /<svg[^>]*\sxmlns=/.test(svg) ? svg : svg.replace('<svg', '<svg xmlns="http://www.w3.org/2000/svg"');
  return new Response(document.trim(), {
    headers: { 'content-type': 'image/svg+xml', 'content-security-policy': policy },
  });
}
