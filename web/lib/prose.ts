export interface Block {
  /** Kept line for line, in a fixed-width font. */
  verbatim: boolean;
  text: string;
}

/** Paragraphs and code, from text whose lines were wrapped by hand. Nothing in it becomes markup. */
export function blocksOf(source: string): Block[] {
  return source
    .replaceAll('\r\n', '\n')
    .split(/^```.*$/m)
    .flatMap((part, index): Block[] => {
      if (index % 2 === 1) return [{ verbatim: true, text: part.replace(/^\n|\n$/g, '') }];
      return part.split(/\n[ \t]*\n/).map((text) => {
        if (/^\n* {2}/.test(text)) return { verbatim: true, text: text.trimEnd().replace(/^\n+/, '') };
        const lines = text.split('\n').map((line) => line.trim());
        return {
          verbatim: false,
          text: lines
            .map((line) => (/^([-*]|\d+\.) /.test(line) ? '\n' : ' ') + line)
            .join('')
            .trim(),
        };
      });
    })
    .filter(({ text }) => text.trim() !== '');
}

/** The opening paragraph, for a card. */
export function leadOf(source: string): string {
  return blocksOf(source)[0]?.text.replaceAll('`', '') ?? '';
}
