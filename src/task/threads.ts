// A thread is an engine's own conversation, which a later call of the same engine may take up.
import type { CallEnd, CallStart } from "./events.ts";
import type { TaskState } from "./state.ts";

/** What a call that may be taken up later was shown. */
export interface ThreadStart {
  /** The digest of each part of its whole brief, the job aside. */
  told: string[];
  /** The tools that lessons had taken away. */
  withheld: string;
  worktree: string;
  base: string;
  tree: string;
}

/** What the engine said of its conversation. */
export interface ThreadEnd {
  id: string;
  isResumed: boolean;
  /** About how many tokens it holds. */
  size: number;
  /** The figures that the engine counts from the conversation's start, and not from the call's. */
  totals: Record<string, number>;
  /** The files as a worker left them. */
  tree?: string;
}

export type Thread = ThreadStart & ThreadEnd;

/** After a failure nobody knows what the conversation holds, so only a call that ended well leaves one. */
export function noteThread(state: TaskState, { engine, shown }: CallStart, end: CallEnd): void {
  if (!shown) return;
  if (end.thread && !end.failure) (state.threads ??= new Map()).set(engine, { ...shown, ...end.thread });
  else state.threads?.delete(engine);
}
