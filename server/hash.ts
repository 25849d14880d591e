import { createHash } from 'node:crypto';

/** A content address: the first 144 bits of SHA-256, safe in URLs and file names. */
export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('base64url').slice(0, 24);
}

/** One address for a set of files, whatever their order. */
export function hashOfFiles(files: Record<string, string | Uint8Array>): string {
  const lines = Object.entries(files).map(([path, content]) => JSON.stringify([path, hashOf(content)]));
  return hashOf(lines.sort().join('\n'));
}
