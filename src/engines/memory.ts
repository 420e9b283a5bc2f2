import { encode } from "../platform/text.ts";
import { isQuick } from "../routing/judge.ts";
import type { CallContext } from "../task/call_context.ts";
import type { Task } from "../task/task.ts";

/** Gives one section of a brief, heading included, of at most `maxBytes`; or nothing. */
type Memory = (task: Task, callContext: CallContext, maxBytes: number) => Promise<string>;

/** The most that a small task's brief holds beside its intent. */
export const BRIEF_BYTES = 6000;
/** A brief that leaves less than this is no small task's, and is not made to do without memory. */
const LEAST_ROOM = 1500;
/** A reviewer's list of open follow-ups. Few briefs have one, so it has no share: the others make room for it. */
const FOLLOW_UP_BYTES = 500;
/** The line breaks around each section. */
const GAP_BYTES = 2;

/** In the brief's order, each with its full share in bytes. A rule must reach every brief, so lessons keep theirs. */
const MEMORIES: { load: () => Promise<Memory>; share: number; isFixed?: true }[] = [
  { load: async () => (await import("../impact/brief.ts")).impactSection, share: 1200 },
  { load: async () => (await import("../wiki/recall.ts")).recallNotes, share: 1100 },
  { load: async () => (await import("../skills/brief.ts")).skillsSection, share: 1000 },
  { load: async () => (await import("../lessons/brief.ts")).lessonsSection, share: 600, isFixed: true },
];

const [IMPACT, WIKI] = [0, 1];

const sumOf = (memories: typeof MEMORIES): number => memories.reduce((sum, { share }) => sum + share, 0);

/** Each memory's bytes, in a brief that has `ownBytes` of its own beside the intent, and `taken` of other memory. */
export function sharesBeside(ownBytes: number, taken = 0): number[] {
  const room = Math.max(LEAST_ROOM, BRIEF_BYTES - ownBytes) - taken - GAP_BYTES * MEMORIES.length;
  const fixed = sumOf(MEMORIES.filter(({ isFixed }) => isFixed));
  const scale = Math.min(1, (room - fixed) / (sumOf(MEMORIES) - fixed));
  return MEMORIES.map(({ share, isFixed }) => isFixed ? share : Math.floor(share * scale));
}

/** What the project remembers that bears on this call, in the room that `brief` leaves. */
export async function recall(task: Task, callContext: CallContext, brief: string): Promise<string> {
  const followUps = callContext.stage === "review"
    ? await (await import("../wiki/follow_ups_brief.ts")).followUpsSection(task, callContext, FOLLOW_UP_BYTES)
    : "";
  const taken = followUps ? encode(followUps).length + GAP_BYTES : 0;
  const shares = sharesBeside(
    encode(brief).length - encode((task.state.accepted?.intent ?? "") + task.state.said.join("")).length,
    taken,
  );
  const write = async (index: number, bytes: number) =>
    (await MEMORIES[index]!.load())(task, callContext, bytes);
  const skipped = await isQuick(task, callContext) ? [IMPACT, WIKI] : [WIKI];
  const sections = await Promise.all(
    shares.map((share, index) => skipped.includes(index) ? "" : write(index, share)),
  );
  // A note is of use only whole, so the wiki also gets what the others have left.
  const left = shares.reduce((sum, share, index) => sum + share - encode(sections[index]!).length, 0);
  sections[WIKI] = await write(WIKI, Math.min(left, MEMORIES[WIKI]!.share));
  return [...sections, followUps].filter(Boolean).map((section) => `\n${section.trimEnd()}\n`).join("");
}
