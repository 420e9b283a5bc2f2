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

export type RemedyEvent =
  /** `head` is the pull request's, and `id` the finding that an objection becomes. */
  | { type: "objected"; head: string; objections: (Objection & { id: string })[] }
  | { type: "threads-resolved"; keys: string[] }
  | { type: "issue-taken"; number: number }
  | { type: "issue-asked"; subject: string }
  /** Replies on the issue, by id: `told` to the engines, or `used` to answer a stop. */
  | { type: "issue-heard"; how: "told" | "used"; replies: string[] };
