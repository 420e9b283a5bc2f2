// Text for GitHub that shows as it was written, and does nothing else.
import { longestBackticks } from "../platform/text.ts";
import { plainLine } from "../receipts/receipt.ts";

const GAP = "\u200b";

/**
 * Puts an invisible gap into mentions, references, addresses and comments. Escapes would not do: GitHub looks for
 * mentions after rendering, bots read the raw text, and a squash merge can make it a commit message.
 */
export function defused(text: string): string {
  return plainLine(text).replace(/@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)|<(?=!--)/gi, `$&${GAP}`);
}

/** One line of prose. It must not be the first thing on its line, where digits and dashes would start a list. */
export function inert(text: string): string {
  return defused(text).replace(/[\\`*_~[\]<>&|$]/g, "\\$&");
}

export function inertCode(text: string): string {
  const fence = "`".repeat(longestBackticks(text) + 1);
  return `${fence} ${defused(text)} ${fence}`;
}
