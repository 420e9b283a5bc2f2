// How a diff reaches its reviewer whole, and how oah tells that it did.
import { basename } from "pathe";
import inlineNote from "../../templates/briefs/review-diff-inline.md" with { type: "text" };
import partsNote from "../../templates/briefs/review-diff-parts.md" with { type: "text" };
import fileNote from "../../templates/briefs/review-diff.md" with { type: "text" };
import { toolOutputsIn } from "../engines/tool_outputs.ts";
import type { Env } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { remove, writeText } from "../platform/files.ts";
import { capped, decode, fill, longestBackticks, sha256 } from "../platform/text.ts";
import { splitDiff, unseenParts, withTokens } from "./parts.ts";

/** A diff in the brief costs no further request. Of the densest text, this much is half of the smallest context. */
const MAX_INLINE_BYTES = 100_000;
/** Half a million tokens or more. No model holds a larger one, so its review would be paid for and not count. */
const MAX_PARTS_BYTES = 2 << 20;
const TOKEN_LENGTH = 6;
/** Claude Code would attach any file that a diff names after an @, from anywhere on the machine. */
export const NO_ATTACHMENTS = { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" };

interface Delivery {
  /** Tells the reviewer where the diff is. */
  note: string;
  appendix?: string;
  env: Env;
  /** Why the review does not count, or null. `log` is the file of the call's events. */
  whyUnread(quoted: string, log: string): string | null;
}

interface Parcel {
  diffFolder: string;
  diffFile: string;
  /** What the file holds, as the start of a sentence. */
  what: string;
  /** On the last line of `diffFile`. */
  token: string;
  /** The log has been through it. */
  mask(text: string): string;
}

/** One file, which is all that a command engine is promised. */
export function asFile({ diffFile, what, token }: Parcel, template = fileNote): Delivery {
  return {
    note: fill(template, { what, file: diffFile }).trim(),
    env: { OAH_DIFF: diffFile },
    whyUnread: (quoted) =>
      quoted.replace(/^\s*oah-token:/, "").trim() === token
        ? null
        : "its answer lacks the token from the diff's last line, so it did not read the change",
  };
}

function inBrief(parcel: Parcel, diff: string): Delivery {
  const fence = "`".repeat(Math.max(3, longestBackticks(diff) + 1));
  return { ...asFile(parcel, inlineNote), appendix: `\n# The diff\n\n${fence}diff\n${diff}${fence}\n` };
}

/** The tokens show that nothing was cut on its way to the model, and the log that they were not merely searched for. */
async function inParts({ diffFile, diffFolder, what, token, mask }: Parcel, diff: string): Promise<Delivery> {
  const split = splitDiff(diff.slice(0, diff.lastIndexOf("oah-token: ")));
  const parts = await Promise.all(split.map(async (lines, index) => {
    // Not random, since an answer that came before a crash must still match.
    const digest = await sha256(`${token} ${index}`);
    const tokens = [digest.slice(0, TOKEN_LENGTH), digest.slice(-TOKEN_LENGTH)];
    const file = `${diffFolder}/part-${String(index + 1).padStart(3, "0")}.diff`;
    return { file, tokens, text: withTokens(lines, tokens) };
  }));
  remove(diffFile);
  for (const { file, text } of parts) writeText(file, text);
  const files = parts.map(({ file }) => file).join("\n");
  return {
    note: fill(partsNote, { what, files, count: `${parts.length}`, tokens: `${2 * parts.length}` }).trim(),
    env: {},
    whyUnread(quoted, log) {
      const outputs = toolOutputsIn(Deno.readTextFileSync(log));
      const unseen = unseenParts(parts.map(({ text }) => mask(text)), outputs);
      const unread = parts.filter(({ tokens }, index) =>
        unseen.includes(index) || !tokens.every((each) => quoted.includes(each))
      ).map(({ file }) => basename(file));
      return unread.length === 0
        ? null
        : `it did not read the whole change: ${capped(unread, 4).join(", ")} of ${parts.length} parts`;
    },
  };
}

/** For Claude Code and Codex, whose tools would cut a large file. */
export async function withinToolLimits(parcel: Parcel): Promise<Delivery> {
  const bytes = Deno.readFileSync(parcel.diffFile);
  if (bytes.length > MAX_PARTS_BYTES) {
    refuse(
      "OAH_DIFF_TOO_LARGE",
      "The change's diff is larger than 2 MiB, which is more than a model can read.",
    );
  }
  const diff = decode(bytes);
  const delivery = bytes.length <= MAX_INLINE_BYTES ? inBrief(parcel, diff) : await inParts(parcel, diff);
  return { ...delivery, env: { ...delivery.env, ...NO_ATTACHMENTS } };
}
