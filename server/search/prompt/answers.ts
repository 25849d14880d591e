/** Reads the replies to auxiliary calls. A model may ignore the form that it was asked for, so nothing here throws. */
import { oneLine } from './sections.ts';

const ITEM_CHARACTERS = 600;
const NUMBERED = /^ ?(?:#+ *)?\**(?:[a-z]+ )?\d{1,2}[.):]\**\s+/i;
const BULLETED = /^ ?[-*•]\s+/;
const FENCE = /^\s*```/;

/** The text without its code fences. Where there is nothing else, a list inside one counts. */
function proseLines(text: string): string[] {
  const [outside, inside]: [string[], string[]] = [[], []];
  let isInside = false;
  for (const line of text.split(/\r?\n/)) {
    if (FENCE.test(line)) isInside = !isInside;
    else (isInside ? inside : outside).push(line);
  }
  return outside.some((line) => line.trim()) || !inside.some((line) => NUMBERED.test(line)) ? outside : inside;
}

/** Up to `most` different items: those of a numbered list, or else of a bulleted one, or else the lines. */
export function itemsOf(text: string, most: number): string[] {
  const lines = proseLines(text);
  const marker = [NUMBERED, BULLETED].find((pattern) => lines.some((line) => pattern.test(line)));
  const items: string[][] = [];
  for (const line of lines) {
    if (!marker || marker.test(line)) items.push([marker ? line.replace(marker, '') : line]);
    else items.at(-1)?.push(line);
  }
  const texts = items.map((item) => oneLine(item.join(' '), ITEM_CHARACTERS));
  const distinct = new Map(texts.filter(Boolean).map((item) => [item.toLowerCase(), item]));
  return [...distinct.values()].slice(0, most);
}

/** What follows the last `label:` in the text, on that line. */
export function fieldOf(text: string, label: string): string | undefined {
  return [...text.matchAll(new RegExp(`\\b${label}[*_ ]{0,4}:[*_ ]{0,4}([^\\n]{0,80})`, 'gi'))].at(-1)?.[1]?.trim();
}

export function numberOf(text: string, label: string): number | undefined {
  const digits = /^\d*\.?\d+/.exec(fieldOf(text, label) ?? '')?.[0];
  return digits === undefined ? undefined : Number(digits);
}
