/** Terminals and formatters give these two columns. */
const WIDE = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;

const columns = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0);

/** Fills lines with words. `marginOf` gives what stands before the word that starts a line. */
export function wrap(
  words: string[],
  width: number,
  marginOf: (word: string, isFirst: boolean) => string,
): string {
  const lines: string[] = [];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && columns(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(marginOf(word, lines.length === 0) + word);
  }
  return lines.join("\n");
}
