// oah's part of a pull request's description.
import template from "../../templates/pull-request.md" with { type: "text" };
import { oah } from "../platform/advice.ts";
import { OahError, refuse } from "../platform/errors.ts";
import { editBlock } from "../platform/settings_edit/block.ts";
import { fill } from "../platform/text.ts";
import { inert, inertCode } from "./markdown.ts";

/** GitHub's limit, in characters. */
export const MAX_BODY = 65_536;
export const BEGIN = "<!-- oah:begin -->";
export const END = "<!-- oah:end -->";
/** How many items each section may keep, tried in turn until the description fits. */
const CAPS = [200, 50, 20, 10, 5, 2, 0];

/** Only `lead` is oah's own Markdown. `text` and `code` are anybody's words. */
export interface SummaryItem {
  lead: string;
  text?: string;
  code?: string;
  below?: SummaryItem[];
}

export interface Summary {
  /** oah's own Markdown. It holds the counts, so that a shortened summary hides no waiver. */
  verdict: string;
  sections: { heading: string; items: SummaryItem[] }[];
}

function itemLines({ lead, text, code, below = [] }: SummaryItem): string[] {
  const words = [lead, text && inert(text), code && inertCode(code)].filter(Boolean).join(" ");
  return [`- ${words}`, ...below.flatMap(itemLines).map((line) => `  ${line}`)];
}

function render({ verdict, sections }: Summary, cap: number): string {
  const parts = sections.filter(({ items }) => items.length > 0).map(({ heading, items }) => {
    const more = items.length > cap ? [`- ${items.length - cap} left out for length`] : [];
    return [`### ${heading}`, "", ...items.slice(0, cap).flatMap(itemLines), ...more].join("\n");
  });
  return fill(template, { verdict, sections: parts.join("\n\n") });
}

function between(body: string, text: string): string {
  try {
    return editBlock(body, { kind: "block", begin: BEGIN, end: END, text }, "The pull request's description")
      .put();
  } catch (error) {
    if (!(error instanceof OahError)) throw error;
    const next = oah`pr`.after(
      `Edit it on GitHub, so that it has ${BEGIN} and ${END} once each or not at all. Then:`,
    );
    throw new OahError({ ...error.refusal, next });
  }
}

/** `body` with the summary between oah's markers. Whatever stands outside them stays as it is. */
export function withSummary(body: string, summary: Summary): string {
  for (const cap of CAPS) {
    const whole = between(body, render(summary, cap));
    if (whole.length <= MAX_BODY) return whole;
  }
  refuse(
    "OAH_PR_FAILED",
    `The description leaves no room for the summary in GitHub's ${MAX_BODY} characters.`,
    {
      next: oah`pr`.after("Shorten it on GitHub, then:"),
    },
  );
}
