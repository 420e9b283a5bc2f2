// What a finding says went wrong, and when two say the same.
import type { Finding } from "../task/events.ts";

export const SAME_FAULT = 0.6;
const FILLER = new Set("a an and are be by for in is it its of on that the to when with".split(" "));
/** Any unmet condition or drift can be put in these words, as oah's own titles for them are. */
const VERDICT =
  /^(?:ac\d+|\d+|no|not|un(?:met|done)|met|done|implemented|satisfied|missing|fail(?:ed)?|condition|change|drift|from|goal|thi|was|doe|yet|still)$/;

const wordsOf = (text: string): Set<string> =>
  new Set(
    text.normalize("NFC").toLowerCase().match(/[\p{L}\p{N}]+/gu)?.map((word) =>
      word.replace(/(?<=\w{3})s$/, "")
    ),
  ).difference(FILLER);

/** From 0 to 1: the share of their words that two faults have in common. */
export function likeness(a: string, b: string): number {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  return a === b ? 1 : ours.intersection(theirs).size / (ours.union(theirs).size || 1);
}

export const namesAFault = (text: string): boolean => [...wordsOf(text)].some((word) => !VERDICT.test(word));

/** The reviewer's own words, without those that `assess` puts around them. */
function wordingOf({ derivedFrom, title, detail }: Finding): string {
  if (derivedFrom === "condition") return detail.slice(detail.indexOf("\n") + 1);
  if (derivedFrom === "drift") return detail.replace(/^Drift \S+:/, "");
  return title.replace(/^Gamed check: /, "");
}

export const isOutvoted = ({ title }: Finding): boolean => title.startsWith("Outvoted: ");

/** Null where the reviewer did not say what went wrong, or a panel ruled that nothing did. */
export function faultOf(finding: Finding): string | null {
  const wording = wordingOf(finding).trim();
  return namesAFault(wording) && !isOutvoted(finding) ? wording : null;
}

/** A path as git spells it, from one as a reviewer may. */
export const reviewersPath = (path: string): string => path.replaceAll("\\", "/").replace(/^\.\//, "");
