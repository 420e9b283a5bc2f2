import type { Recorded } from "../platform/store.ts";
import type { TaskEvent } from "./events.ts";

/** What CI or a reviewer holds against a pull request. */
export interface Objection {
  /** The same for the same objection on every machine. A new reply in a thread gives a new one. */
  key: string;
  source: "check" | "thread" | "review";
  title: string;
  detail: string;
  path: string | null;
  line: number | null;
}

export type FeedbackEvent =
  /** `head` is the pull request's, and `id` the finding that an objection becomes. */
  | { type: "objected"; head: string; objections: (Objection & { id: string })[] }
  | { type: "threads-resolved"; keys: string[] }
  | { type: "issue-taken"; number: number }
  | { type: "issue-asked"; subject: string }
  /** Replies on the issue, by id: `told` to the engines, or `used` to answer a stop. */
  | { type: "issue-heard"; how: "told" | "used"; replies: string[] };

export interface Taken extends Pick<Objection, "key" | "source" | "path"> {
  id: string;
  /** The pull request's head when it was taken. */
  head: string;
  /** Its correction changed nothing, and the user let that be. */
  left?: true;
}

export interface FeedbackState {
  taken: Taken[];
  /** The keys of the threads that oah has resolved. One that somebody opens again stays open. */
  resolved: string[];
  /** The issue that a factory took this task from. */
  issue: number | null;
  /** The subjects of the questions that this task has put. */
  asked: string[];
  /** The factory has put a question on the issue, and no run has had the task since. */
  parked: boolean;
  told: string[];
  used: string[];
}

export function updateFeedback(state: { fromGitHub?: FeedbackState }, event: Recorded<TaskEvent>): void {
  const fromGitHub = () =>
    state.fromGitHub ??= {
      taken: [],
      resolved: [],
      issue: null,
      asked: [],
      parked: false,
      told: [],
      used: [],
    };
  switch (event.type) {
    case "objected":
      for (const { id, key, source, path } of event.objections) {
        fromGitHub().taken.push({ id, key, source, path, head: event.head });
      }
      break;
    case "left-as-is":
      for (const taken of state.fromGitHub?.taken ?? []) {
        if (taken.head === state.fromGitHub!.taken.at(-1)!.head) taken.left = true;
      }
      break;
    case "threads-resolved":
      fromGitHub().resolved.push(...event.keys);
      break;
    case "issue-taken":
      fromGitHub().issue = event.number;
      break;
    case "issue-asked":
      fromGitHub().asked.push(event.subject);
      fromGitHub().parked = true;
      break;
    case "issue-heard":
      fromGitHub()[event.how].push(...event.replies);
      break;
    case "took-over":
      if (state.fromGitHub && event.command === "run") state.fromGitHub.parked = false;
      break;
  }
}
