const CODE_OR_MARKUP = /(?<!`)(`{1,20})(?!`).{1,2000}?(?<!`)\1(?!`)|[\\`<[{]/g;

/** The local day, as 2027-01-31. */
export function dayOf(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Text that oah will read back from a file: control characters and broken ones would not survive that. */
export const storable = (text: string): string => text.toWellFormed().replace(/[^\P{Cc}\t\n]|\ufffd/gu, " ");

/** One line of somebody's text, so that no renderer finds a link, a tag or a template in it. Code spans stay. */
export function escaped(line: string): string {
  return line.replace(CODE_OR_MARKUP, (found) => found.length > 1 ? found : `\\${found}`);
}

export function unescaped(line: string): string {
  return line.replace(
    /\\([\\`<[{])|(?<!`)(`{1,20})(?!`).{1,2000}?(?<!`)\2(?!`)/g,
    (found, character) => character ?? found,
  );
}

export interface Properties {
  title: string;
  date: string;
  sources: string[];
  tags: string[];
}

/** A JSON string is a YAML string too. */
export function frontMatter({ title, date, sources, tags }: Properties): string {
  const list = (items: string[]) => `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  return `---\ntitle: ${JSON.stringify(title)}\ndate: ${date}\nsources: ${list(sources)}\ntags: ${
    list(tags)
  }\n---\n`;
}

/** A fence that is never closed runs to the end. */
const FENCED = /^[ \t>]*(`{3,}(?!.*`)|~{3,}).*[^]*?(?:^[ \t>]*\1[`~]*[ \t]*$|$(?![^]))/gm;
const INLINE = /\\[\\`<[\]]|(?<!`)(`+)(?!`).{1,2000}?(?<!`)\1(?!`)|<!--/g;
const MAX_COMMENT = 4000;

/** Like `replace`, but a match of `<!--` stands for its whole comment, or for nothing if that is not closed. */
function replaceSpans(text: string, pattern: RegExp, change: (found: string) => string): string {
  let [result, done] = ["", 0];
  // Kept from one opener to the next, so that many of them do not each search the same text.
  let closer = 0;
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) {
    if (match[0] === "<!--") {
      if (closer >= 0 && closer < pattern.lastIndex) closer = text.indexOf("-->", pattern.lastIndex);
      if (closer < 0 || closer - pattern.lastIndex > MAX_COMMENT) continue;
      pattern.lastIndex = closer + "-->".length;
    }
    result += text.slice(done, match.index) + change(text.slice(match.index, pattern.lastIndex));
    done = pattern.lastIndex;
  }
  return result + text.slice(done);
}

export const withoutComments = (text: string): string => replaceSpans(text, /<!--/g, () => "");

/** The text with its code, comments and escapes blanked out, so that every position stays where it is. */
export function proseOf(text: string): string {
  const blank = (found: string) => found.replace(/[^\r\n]/g, " ");
  return replaceSpans(text.replace(FENCED, blank), INLINE, blank);
}

/** Where each `## ` section starts. */
export function sectionStarts(text: string): number[] {
  return [...proseOf(text).matchAll(/^## /gm)].map(({ index }) => index);
}
