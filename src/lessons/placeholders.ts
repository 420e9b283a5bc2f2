import { linesOf, unique } from "../platform/text.ts";

const MAX_LINE = 160;
/** Each is looked for in all of the old text. */
const MAX_SUSPECTS = 100;
/** Examples in prose leave code out on purpose. */
const PROSE = /\.(md|mdx|markdown|rst|txt|adoc)$/i;
const COMMENT = /(?:^|\s)(?:\/\/+|#+|\{?\/\*+|<!--|--)(.*?)(?:\*+\/|-->|$)/s;

const THING =
  "(?:code|file|function|method|class|component|implementation|logic|content|import|test|case|field|module|script|style|config)(?:s|es)?";
const LEFT_OUT =
  "(?:(?:goes|go|remains?|stays?|is|are) )?(?:here|unchanged|the same|same as before|as before|as is|omitted)";

/** Each must match a comment's whole text: "the rest of the file is read later" explains, and stands for nothing. */
const WORDINGS = [
  `(?:the )?(?:rest|remainder) of (?:the |your )?(?:\\w+ )?${THING}(?: ${LEFT_OUT})?`,
  `(?:keep )?(?:the )?(?:existing|previous|original|remaining|other|more) (?:\\w+ )?${THING} ${LEFT_OUT}`,
  `(?:todo:? )?(?:(?:add|insert|put) )?(?:your |the |actual )?(?:code|implementation|logic) (?:goes )?here`,
  `todo:? implement(?: (?:this|me|later))?(?: ${THING})?`,
  `(?:\\w+ ){0,4}(?:omitted|truncated) for brevity`,
  "기존 코드(?: 유지| 생략| 동일)|나머지 코드(?: 유지| 생략| 동일)?|이하 (?:생략|동일)",
];
/** Without an ellipsis these are headings. */
const AFTER_ELLIPSIS = [
  `(?:existing|previous|original|remaining|other|more|unchanged) (?:\\w+ )?${THING}`,
  "unchanged|same as (?:before|above)|기존 코드|생략",
];

const anyOf = (wordings: string[]) => new RegExp(`^(?:${wordings.join("|")})$`, "i");
/** Compiling them takes two milliseconds, so that waits for the first comment. */
let plain: RegExp | undefined, elided: RegExp | undefined;

/** The first line of `added` that stands in for code, and is not in `before`, the text that it replaces. */
export function placeholderIn(path: string, added: string, before: string): string | undefined {
  if (PROSE.test(path)) return undefined;
  const suspects = linesOf(added).map((line) => line.trim()).filter((line) => {
    if (line.length > MAX_LINE) return false;
    const text = COMMENT.exec(line)?.[1] ?? (/^[[(]?(\.{3}\s|…)/.test(line) ? line : "");
    if (text === "") return false;
    const words = text.replace(/[.…()[\]]/g, " ").trim().replace(/\s+/g, " ");
    const wordings = /\.{3}|…/.test(text)
      ? elided ??= anyOf([...WORDINGS, ...AFTER_ELLIPSIS])
      : plain ??= anyOf(WORDINGS);
    return wordings.test(words);
  });
  return unique(suspects).slice(0, MAX_SUSPECTS).find((line) => !before.includes(line));
}
