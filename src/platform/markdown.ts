// Where Markdown has code and comments. These are patterns and not a parser, since `status` loads them, and since a
// filter must also catch a fence that a renderer would not.

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "g");

const SPAN = /(?<!`)(?<ticks>`{1,20})(?!`).{1,2000}?(?<!`)\k<ticks>(?!`)/;
/** On lines of its own, also in a quote. One that is never closed runs to the end. */
const FENCED = /^[ \t>]*(`{3,}(?!.*`)|~{3,}).*[^]*?(?:^[ \t>]*\1[`~]*[ \t]*$|$(?![^]))/gm;
const SPAN_OR_MARKUP = anyOf(SPAN, /[\\`<[{]/);
const ESCAPE_OR_SPAN = anyOf(/\\([\\`<[{])/, SPAN);
const INLINE = anyOf(/\\[\\`<[\]]/, SPAN, /<!--/);
const MAX_COMMENT = 4000;

/** The loose patterns match anywhere in a line, and run to the end of the text if nothing closes them. */
const LOOSE_FENCED = /```[^]*?(?:```|$)/g;
const LOOSE_FENCED_OF_ANY_MARK = /(`{3,}|~{3,})[^]*?(?:\1|$)/g;
const LOOSE_COMMENT = /<!--[^]*?(?:-->|$)/;
const SHORT_SPAN = /`[^`\n]*`/;
/** After an empty line, and no item of a list. */
const INDENTED = /(?<=\n[ \t]*\n)(?: {4}|\t)(?![ \t]*(?:[-*+]|\d+\.) ).*(?:\n+(?: {4}|\t).*)*/g;

/** One line of somebody's text, so that no renderer finds a link, a tag or a template in it. Code spans stay. */
export const escaped = (line: string): string =>
  line.replace(SPAN_OR_MARKUP, (found) => found.length > 1 ? found : `\\${found}`);

export const unescaped = (line: string): string =>
  line.replace(ESCAPE_OR_SPAN, (found, character) => character ?? found);

/** The backticks or tildes with which this line opens or closes a fence. */
export const fenceMark = (line: string): string | undefined =>
  /^\s*(```+(?!`)(?=[^`]*$)|~~~+)/.exec(line)?.[1];

export const replaceFenced = (text: string, by: string): string => text.replace(LOOSE_FENCED, by);

/** Blocks of every kind. `text` has LF line ends. */
export const replaceCodeBlocks = (text: string, by: string): string =>
  text.replace(LOOSE_FENCED_OF_ANY_MARK, by).replace(INDENTED, by);

/** A comment in code is shown, so it stays. */
export const withoutHiddenComments = (text: string): string =>
  text.replace(anyOf(LOOSE_FENCED, SHORT_SPAN, LOOSE_COMMENT), (found) => found[0] === "`" ? found : "");

/** A fence that is never closed hides nothing here. */
export const withoutCodeOrComments = (text: string): string =>
  text.replace(anyOf(/```[^]*?```/, SHORT_SPAN, LOOSE_COMMENT), "");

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
