import { extname } from 'node:path';
import { z } from 'zod';
import type { Program } from '../../worker/job.ts';
import { zip } from '../problems/archive.ts';
import { patchBetween } from '../programs/patch.ts';
import { codeOf } from '../programs/program.ts';

export function attachment(body: string | Uint8Array | ReadableStream, type: string, name: string): Response {
  const disposition = `attachment; filename="${name.replace(/[^\w.-]/g, '_')}"`;
  return new Response(body, { headers: { 'content-type': type, 'content-disposition': disposition } });
}

export const PROGRAM_TYPES = ['text/plain', 'application/zip', 'text/x-patch'];

export const FormatQuery = z.object({
  format: z.enum(['program', 'patch']).default('program').describe("A patch makes the program of the problem's seed"),
});

/** Its source, a zip where it has several files, or the patch that makes it of `seed`. */
export function programDownload(program: Program, name: string, seed?: Program): Response {
  if (seed) return attachment(patchBetween(seed, program), 'text/x-patch; charset=utf-8', `${name}.patch`);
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
