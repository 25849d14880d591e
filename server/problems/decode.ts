import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { clean } from '../../worker/text.ts';
import { languageOf } from '../programs/program.ts';

const TEXT_FILE = /\.(ya?ml|jsonl?|csv|tsv|txt|md|toml|mustache)$/i;
const BINARY_FILE = /\.(bin|raw|np[yz]|pkl|pickle|pt|pdf|p[bgp]m|[fiu](8|16|32|64))$/i;

const CONTROLS = /[^\P{Cc}\t\n\v\f\r]/gu;
const BEYOND_ASCII = /\P{ASCII}/gu;

/** Enough of a file to tell what it is. */
const SAMPLE = 65_536;

function shareOf(pattern: RegExp, text: string): number {
  const sample = text.slice(0, SAMPLE);
  return (sample.match(pattern)?.length ?? 0) / Math.max(1, sample.length);
}

/**
 * The encoding of a file that has no byte order mark. Detectors weigh letters, and so misread short files and tables
 * of numbers. UTF-16 shows in the zero half of every ASCII character.
 */
function unmarkedEncoding(bytes: Uint8Array): string {
  const sample = bytes.subarray(0, SAMPLE);
  const tilt = sample.reduce((sum, byte, index) => (byte === 0 ? sum + (index % 2 ? 1 : -1) : sum), 0);
  if (bytes.length % 2 === 0 && Math.abs(tilt) > Math.max(1, sample.length / 8))
    return tilt > 0 ? 'utf-16le' : 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/** The one form in which text is stored, however it was saved: no byte order mark, no padding, LF line ends. */
export function normaliseText(text: string): string {
  const unpadded = text.replaceAll('\0', '').replaceAll('\x1a', '');
  return clean(unpadded.replace(/^\uFEFF+/, '').replace(/\r\r\n|\r\n?/g, '\n'));
}

/** Some tools fill a file's last block with NULs. */
function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\0') end--;
  return text.slice(0, end || text.length);
}

function decoded(bytes: Uint8Array, isStrict: boolean): string | undefined {
  const encoding = unmarkedEncoding(bytes);
  const text = legacyHookDecode(bytes, encoding);
  const isBinary = isStrict
    ? text.search(CONTROLS) >= 0 || (encoding !== 'utf-8' && shareOf(BEYOND_ASCII, text) > 0.2)
    : shareOf(CONTROLS, withoutPadding(text)) > 0.1;
  return isBinary ? undefined : normaliseText(text);
}

/** Text in UTF-8, UTF-16 or Windows-1252, normalised; or undefined for what is not text. */
export function decodeText(bytes: Uint8Array): string | undefined {
  return decoded(bytes, false);
}

/** Decoding would damage binary data, so a file whose name does not say "text" must be text beyond doubt. */
export function decodeFile(path: string, content: string | Uint8Array): string | Uint8Array {
  if (BINARY_FILE.test(path)) return typeof content === 'string' ? new TextEncoder().encode(content) : content;
  if (typeof content === 'string') return normaliseText(content);
  return decoded(content, !TEXT_FILE.test(path) && languageOf(path) === 'text') ?? content;
}
