import type { Conversation } from "./conversation.ts";

/** What is known of one issue that the factory may take. */
export interface Standing {
  talk: Conversation;
  pull: { number: number; state: "open" | "merged" | "closed"; head: string } | null;
  /** The keys of what stands against an open pull request. */
  objections: string[];
  /** Whether there are threads to resolve now. */
  hasResolvable: boolean;
  /** This clone's task for the issue. */
  task: { ended: boolean; parked: boolean; taken: string[] } | null;
}

export type IssueMove =
  | { kind: "build" | "correct" | "resolve" | "give-up" }
  | { kind: "rest"; state: "waiting" | "open" | "done"; why: string };

export interface IssueResult {
  state:
    | "ignored"
    | "due"
    | "claimed"
    | "postponed"
    | "opened"
    | "corrected"
    | "resolved"
    | "asked"
    | "waiting"
    | "open"
    | "done"
    | "failed";
  why: string;
}

export const LIMIT_CODE = "OAH_FACTORY_LIMIT";

export function unreported({ corrections }: Conversation, keys: string[]): string[] {
  const reported = new Set(corrections.flatMap(({ keys }) => keys));
  return keys.filter((key) => !reported.has(key));
}

/** The corrections made since a collaborator last allowed more. */
export function correctionsUsed({ questions, corrections }: Conversation): number {
  const allowed = questions.findLast(({ code, answer }) => code === LIMIT_CODE && answer);
  return corrections.length - (allowed?.corrections ?? 0);
}

/** What the factory does next about one issue, from its facts alone. */
export function nextMove(standing: Standing, maxCorrections: number): IssueMove {
  const { talk, pull, objections, hasResolvable, task } = standing;
  if (pull && pull.state !== "open") {
    return { kind: "rest", state: "done", why: `its pull request #${pull.number} was ${pull.state}` };
  }
  if (!pull && task?.ended) return { kind: "rest", state: "done", why: "its task has ended in this clone" };
  const last = talk.questions.at(-1);
  const unanswered = last && !last.answer ? last : null;
  const waiting: IssueMove = {
    kind: "rest",
    state: "waiting",
    why: `it waits for an answer to ${last?.code}`,
  };
  // A push does away with a question, and so does the operator who takes the task further by hand.
  const hasMovedOn = unanswered?.head !== (pull?.head ?? null) || (task && !task.ended && !task.parked);
  if (unanswered && unanswered.code !== LIMIT_CODE && !hasMovedOn) return waiting;
  if (!pull) return { kind: "build" };
  if (hasResolvable) return { kind: "resolve" };
  const underWay = task && !task.ended ? unreported(talk, task.taken) : [];
  if (underWay.length === 0 && unreported(talk, objections).length === 0) {
    return { kind: "rest", state: "open", why: `its pull request #${pull.number} is open` };
  }
  if (correctionsUsed(talk) < maxCorrections) return { kind: "correct" };
  return unanswered?.code === LIMIT_CODE ? waiting : { kind: "give-up" };
}
