import type { HonoRequest } from 'hono';
import type { Files } from '../../worker/job.ts';
import { Refusal } from '../errors.ts';
import { ARCHIVE_NAME, archiveKind, unpack } from '../problems/archive.ts';
import { decodeText } from '../problems/decode.ts';
import { validate } from '../validate.ts';
import { parseJson, readBody } from './body.ts';
import { API_LIMITS } from './limits.ts';
import { binary, json, type Content } from './route.ts';
import { Upload } from './schemas/problems.ts';

export const UPLOAD: Content = {
  ...json(Upload),
  'multipart/form-data': { schema: { type: 'object', additionalProperties: { type: 'string', format: 'binary' } } },
  ...binary('application/zip', 'application/gzip'),
};

export interface Folder {
  files: Files;
  name: string | undefined;
}

/** Browsers put a file's path in its filename; `curl -F data/a.csv=@a.csv` puts it in the field's name. */
async function fromForm(body: Buffer, type: string): Promise<Folder> {
  const form = await new Response(body, { headers: { 'content-type': type } }).formData().catch(() => {
    throw new Refusal('The multipart body is malformed. Send each file as a part, or send one zip.', 400);
  });
  const parts = [...form].filter(([field]) => field !== 'name');
  const named = form.get('name');
  const name = typeof named === 'string' ? named : undefined;
  const [only] = parts.length === 1 ? parts.map(([, value]) => value) : [];
  if (only instanceof File) {
    const bytes = Buffer.from(await only.arrayBuffer());
    if (archiveKind(bytes)) return { files: await unpack(bytes), name: name ?? only.name.replace(ARCHIVE_NAME, '') };
  }
  const files = new Map<string, string | Uint8Array>();
  for (const [field, value] of parts) {
    const path = typeof value === 'string' || /[./]/.test(field) ? field : value.name;
    if (files.has(path)) throw new Refusal(`Two parts are both named ${path}. Give each its path within the folder.`);
    files.set(path, typeof value === 'string' ? value : new Uint8Array(await value.arrayBuffer()));
  }
  return { files: Object.fromEntries(files), name };
}

async function fromBody(bytes: Buffer): Promise<Folder> {
  // What is not text is an archive of some other kind, and should be refused as that.
  if (archiveKind(bytes) || (bytes.toString('latin1', 0, 1) !== '{' && decodeText(bytes) === undefined))
    return { files: await unpack(bytes), name: undefined };
  const { files, name } = validate(Upload, parseJson(bytes), 'request');
  return { files, name };
}

/** A problem's folder, sent as JSON, multipart, zip or tar.gz. */
export async function readUpload(request: HonoRequest): Promise<Folder> {
  const body = await readBody(request, API_LIMITS.uploadBytes);
  const type = request.header('content-type') ?? '';
  const { files, name } = await (/^multipart\//i.test(type) ? fromForm(body, type) : fromBody(body));
  return { files, name: request.query('name') ?? name };
}
