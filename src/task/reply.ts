// What a worker's reply says: that it is blocked, what the user must know, and its account of the work.
import { endOf, shortened } from "../platform/section.ts";
import { linesOf } from "../platform/text.ts";

/** Also as a list item, a heading or in bold. A compiler's `note:` is none. */
const MARK =
  /^[\s*_>#-]{0,12}(Blocked|BLOCKED|Note|NOTE|Decision|Idea|Subject)[*_]{0,2}:[*_]{0,2}(?:\s+(.*))?$/;
const NOTHING = /^(?:none|no|nothing|n\/a|없음)?[\s.*_-]*$/i;
const FENCE = /^\s*(?:```|~~~)/;
const ITEM = /^\s*(?:[-*+]|\d+\.) /;
const KEPT = 4000;
const MAX_NOTES = 10;

interface Reply {
  blocked: string | null;
  notes: string[];
  /** For a commit of its own: the subject, and on further lines the reason. */
  subject: string | null;
  /** All that is not marked. */
  account: string;
}

/** A note ends with its paragraph or list item, unless it leads into a list. A reason goes on to the next mark. */
export function readReply(reply: string): Reply {
  const parts: { mark: string; lines: string[] }[] = [];
  const account: string[] = [];
  let open: typeof parts[number] | null = null;
  let isFenced = false;
  for (const line of linesOf(reply)) {
    const found: RegExpExecArray | null = isFenced ? null : MARK.exec(line);
    const endsItem = !isFenced && (!line.trim() || (ITEM.test(line) && !/^$|:$/.test(open?.lines[0] ?? "")));
    if (found) parts.push(open = { mark: found[1]!.toLowerCase(), lines: [found[2] ?? ""] });
    else if (open && (open.mark === "blocked" || !endsItem || !open.lines.some(Boolean))) {
      open.lines.push(line);
    } else {
      open = null;
      account.push(line);
    }
    if (FENCE.test(line)) isFenced = !isFenced;
    if (found && found[2] && NOTHING.test(found[2])) open = null;
  }
  const marked = (wanted: string) =>
    parts.filter(({ mark }) => mark === wanted).map(({ lines }) => lines.join("\n").trim())
      .filter((text) => !NOTHING.test(text));
  return {
    blocked: marked("blocked").join("\n") || null,
    notes: marked("note").slice(0, MAX_NOTES),
    subject: marked("subject").at(-1)?.replace(/^[`*]+(.*?)[`*]+$/m, "$1") ?? null,
    account: account.join("\n").replace(/\n{3,}/g, "\n\n").trim(),
  };
}

/** What is stored of a long reply: its end, and ahead of that whatever it marked further up. */
export function keptOf(reply: string): string {
  if (reply.length <= KEPT) return reply;
  const end = endOf(reply, KEPT);
  const [whole, kept] = [readReply(reply), readReply(end)];
  const notes = whole.notes.filter((note) => !kept.notes.includes(note));
  const lost = notes.map((note) => `Note: ${shortened(note, KEPT / 4)}\n\n`).join("");
  return whole.blocked === kept.blocked
    ? lost + end
    : `${lost}Blocked: ${shortened(whole.blocked ?? "", 2 * KEPT)}`;
}
