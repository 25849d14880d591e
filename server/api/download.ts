import { extname } from 'node:path';
import type { Program } from '../../worker/job.ts';
import { zip } from '../problems/archive.ts';
import { codeOf } from '../programs/program.ts';

export function attachment(body: string | Uint8Array | ReadableStream, type: string, name: string): Response {
  const disposition = `attachment; filename="${name.replace(/[^\w.-]/g, '_')}"`;
  return new Response(body, { headers: { 'content-type': type, 'content-disposition': disposition } });
}

export const PROGRAM_TYPES = ['text/plain', 'application/zip'];

/** Its source, or a zip where it has several files. */
export function programDownload(program: Program, name: string): Response {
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
