// Text from GitHub, made fit for a brief.
import { withoutHiddenComments } from "../../platform/markdown.ts";
import { oneLine } from "../../platform/text.ts";

// deno-lint-ignore no-control-regex
const ESCAPES = /\x1b\[[0-9;?]*[A-Za-z]/g;
const BREAKS = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;
/** Controls, and the direction marks and tag characters that a reader of the page does not see. */
const UNSEEN = /[^\P{Cc}\t]|[\u200b\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

export const visibleLines = (text: string): string[] =>
  text.replace(ESCAPES, "").split(BREAKS).map((line) => line.replace(UNSEEN, "").trimEnd());

/** Markdown without the HTML comments that GitHub does not show. In code, it does show them. */
export function shownText(markdown: string): string {
  return visibleLines(withoutHiddenComments(markdown)).join("\n").trim();
}

/** A name for one line of a summary. */
export const label = (text: string, max = 80): string =>
  oneLine(visibleLines(text).join(" ")).slice(0, max).toWellFormed();

/** At most `max` characters, each line marked as quoted. */
export function quote(text: string, max: number, keep: "start" | "end" = "start"): string[] {
  const whole = visibleLines(text.trim()).map((line) => `| ${line}`.trimEnd()).join("\n");
  if (whole.length <= max) return whole.split("\n");
  const cut = `(${whole.length - max} more characters are left out.)`;
  return keep === "start"
    ? [...whole.slice(0, max).toWellFormed().trimEnd().split("\n"), cut]
    : [cut, ...`| …${whole.slice(-max).toWellFormed()}`.split("\n")];
}
