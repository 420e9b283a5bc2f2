// Whether a call goes on in its engine's earlier conversation, and what it is then told.
import changesNote from "../../templates/briefs/resumed-changes.md" with { type: "text" };
import opening from "../../templates/briefs/resumed.md" with { type: "text" };
import { checked } from "../platform/errors.ts";
import { bullets, digestOf, fill } from "../platform/text.ts";
import type { CallEnd } from "../task/events.ts";
import { isProtected } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import type { Thread, ThreadStart } from "../task/threads.ts";

/** Half of the smallest context among the engines' models. The new job needs the other half. */
export const MAX_THREAD_TOKENS = 100_000;
/** Beyond this, too little of what the engine has read is still true. */
const MAX_CHANGED_FILES = 50;

/** A call that has none, such as a review, neither takes up a conversation nor leaves one. */
export interface Threading {
  /** The sections of the brief that hold from job to job. */
  standing: string[];
  /** The rest of it. Without this, the call begins a new conversation. */
  job?: string;
}

export interface Resumption {
  thread: Thread;
  brief: string;
}

/** Null where the conversation is not worth taking up. */
async function changesSince(task: Task, thread: Thread, now: ThreadStart): Promise<string | null> {
  if (thread.size >= MAX_THREAD_TOKENS || thread.worktree !== now.worktree) return null;
  // Codex keeps the list of its tools in the conversation, and would still be offered the lost one.
  if (thread.withheld !== now.withheld) return null;
  const { value: changes } = await checked(() => task.git.changes(thread.tree, now.tree));
  const paths = changes?.map(({ path }) => path).filter((path) => !isProtected(path));
  if (!paths || paths.length > MAX_CHANGED_FILES) return null;
  const base = thread.base === now.base ? "" : "The work was moved onto a newer base. ";
  return base || paths.length > 0 ? fill(changesNote, { base, files: bullets(paths) }) : "";
}

/** `background` is what follows the job in a whole brief. */
export async function threadFor(
  task: Task,
  engine: string,
  { standing, job }: Threading,
  background: string,
  { tree, withheld }: Pick<ThreadStart, "tree" | "withheld">,
): Promise<{ start: ThreadStart; resumption: Resumption | null }> {
  const { worktree, base, threads } = task.state;
  const parts = [...standing, ...background.split(/^(?=# )/m)].map((part) => part.trim());
  const told = await Promise.all(parts.map(async (part) => (await digestOf(part)).slice(0, 16)));
  const start = { told, withheld, worktree, base, tree };
  const thread = threads?.get(engine);
  const changes = thread && job !== undefined ? await changesSince(task, thread, start) : null;
  if (!thread || changes === null) return { start, resumption: null };
  const news = parts.map((part, index) => thread.told.includes(told[index]!) ? "" : part);
  const sections = [
    opening,
    ...news.slice(0, standing.length),
    changes,
    job!,
    ...news.slice(standing.length),
  ];
  const brief = `${sections.map((each) => each.trim()).filter(Boolean).join("\n\n")}\n`;
  return { start, resumption: { thread, brief } };
}

/** Whether the conversation may be why a call came to nothing: it is gone, damaged, or too long for the model. */
export function wasLost({ failure, thread }: CallEnd, hasWorked: boolean): boolean {
  return failure
    ? failure.kind === "request" || (failure.kind === "crash" && !hasWorked)
    : !thread?.isResumed;
}

/** One call's end, with what its first try took. */
export function withFirstTry(end: CallEnd, first: CallEnd): CallEnd {
  const { input = 0, output = 0 } = first.tokens ?? {};
  return {
    ...end,
    ms: end.ms + first.ms,
    usd: end.usd === null ? null : end.usd + (first.usd ?? 0),
    tokens: end.tokens && { input: end.tokens.input + input, output: end.tokens.output + output },
  };
}
