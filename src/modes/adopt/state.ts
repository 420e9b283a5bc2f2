import reviewersNote from "../../../templates/briefs/adopted.md" with { type: "text" };
import type { TaskEvent } from "../../task/events.ts";
import type { TaskState } from "../../task/state.ts";

/** The user's work as it was at the command. `from`, `head` and `tree` are names for which a task keeps refs. */
export interface Work {
  /** Null on a detached head. */
  branch: string | null;
  /** The last commit that it shares with the target. */
  from: string;
  head: string;
  /** The files, with the edits. */
  tree: string;
  commitCount: number;
  /** How many files have uncommitted edits. */
  edits: number;
  /** Untracked files and repositories that stay in the checkout. */
  leftOut: string[];
}

export type AdoptEvent = { type: "work-taken"; work: Work } | { type: "work-brought" };

export interface Adoption {
  work: Work;
  /** The task's worktree has it. */
  isBrought: boolean;
  /** The newer base that it has yet to be rebased onto. */
  onto: string | null;
}

export function updateAdoption(state: TaskState, event: TaskEvent): void {
  if (event.type === "work-taken") {
    state.adoption = { work: event.work, isBrought: false, onto: null };
    Object.assign(state.adjustments, {
      alwaysBuilds: true,
      hasWorkAlready: true,
      forReviewer: reviewersNote,
    });
  }
  const { adoption } = state;
  if (!adoption) return;
  switch (event.type) {
    case "work-brought":
      adoption.isBrought = true;
      state.implemented = !state.conversation.rebuild;
      if (state.base !== adoption.work.from) adoption.onto = state.base;
      break;
    case "sync-started":
      adoption.onto = null;
      break;
    case "worktree-lost":
      // The edits were in no commit yet.
      adoption.isBrought &&= state.commits > 0;
      break;
  }
}

export const placeOf = ({ branch }: Work): string => branch ?? "your detached head";
