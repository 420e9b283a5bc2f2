// A stop, as a comment that anyone who can see the repository may read.
import template from "../../templates/factory/question.md" with { type: "text" };
import { keyOf } from "../github/feedback/objections.ts";
import { defused } from "../github/markdown.ts";
import type { Choice } from "../loop/stop.ts";
import { type Code, CODES } from "../platform/codes.ts";
import type { Refusal } from "../platform/errors.ts";
import { capped, fill } from "../platform/text.ts";
import { publishable } from "../receipts/publishable.ts";
import type { Task } from "../task/task.ts";
import type { NoteOf } from "./conversation.ts";

/** The other choices approve commands or files that only someone at the machine can see. A revised plan is shown. */
const BY_REPLY: string[] = [
  "say",
  "retry",
  "widen",
  "undo",
  "waive",
  "fix",
  "dismiss",
  "more",
  "subject",
  "revise",
];

/** Stops whose details are about the project. Those of any other may hold a program's output. */
const SHOWS_DETAILS: string[] = [
  "OAH_INTENT_AMBIGUOUS",
  "OAH_SCOPE_EXCEEDED",
  "OAH_PROTECTED_CHANGED",
  "OAH_REVIEW_NEEDS_DECISION",
  "OAH_FIX_UNHEEDED",
  "OAH_FACTORY_LIMIT",
];
/** An answer to one of these is about the very words that were shown. */
const WORDED: string[] = [
  "OAH_INTENT_AMBIGUOUS",
  "OAH_SCOPE_EXCEEDED",
  "OAH_REVIEW_NEEDS_DECISION",
  "OAH_PLAN_REVISED",
];

const MAX_LINE = 600;

/** A stop, or a refusal that offers no choice. */
export type Problem = Refusal & { choices?: Omit<Choice, "effect">[]; news?: string[] };

type Clean = (text: string) => string;

/** Takes keys, and this machine's paths, out of one line, and keeps it from summoning a bot. */
export function cleanerFor(task: Task): Clean {
  const { env, root, stateDir } = task.session;
  const clean = publishable(env, [root, ...task.exists ? [task.state.worktree, task.state.checkout] : []]);
  return (text) => defused(clean(text.replaceAll(stateDir, "[path]"), MAX_LINE));
}

/** `about` is what else makes it this question: a gate's definition, or the objections that were taken. */
export const subjectOf = ({ code, details, news }: Problem, about: unknown): Promise<string> =>
  keyOf(code, about, WORDED.includes(code) ? news ?? details : null);

/** Lines for a code block, where they can mention nobody, and which they cannot end. */
export const fenced = (lines: string[], clean: Clean): string =>
  capped(lines, 40).map((line) => `${/^\s/.test(line) ? "  " : ""}${clean(line).replace(/`{3,}/g, "'''")}`)
    .join("\n");

const causeOf = (code: Code): string => `${code}: ${CODES[code].cause}`;

export function questionFor(
  problem: Problem,
  { subject, head, clean }: { subject: string; head: string | null; clean: Clean },
): { note: NoteOf<"question">; text: string } {
  const { code, message, details = [], news } = problem;
  const all = problem.choices ?? [];
  const offered: typeof all = all.length > 0
    ? all.filter(({ name }) => BY_REPLY.includes(name) || (name === "yes" && code === "OAH_PLAN_REVISED"))
    : [{ name: "retry", does: "try again" }];
  const plain = all.length === 0
    ? "retry"
    : offered.find(({ name, needs }) => needs && ["say", "fix"].includes(name))?.name ?? null;
  // A failure's own words come from git, an engine or a scanner, and stay on the machine.
  const lines = all.length === 0
    ? [causeOf(code), "The factory's own output says more."]
    : [`${code}: ${message}`, ...news ?? (SHOWS_DETAILS.includes(code) ? details : [])];
  const ways = offered.map(({ name, does, needs }) =>
    name === plain && needs
      ? `- Reply with a comment that says ${needs}${name === "fix" ? ", and it goes to a correction" : ""}.`
      : `- Reply \`/oah ${name}${needs ? ` <${needs}>` : ""}\`: ${does}.`
  );
  const replies = ways.join("\n") ||
    "Only someone at the factory's machine can answer this, with `oah answer`.";
  const choices = Object.fromEntries(offered.map(({ name, needs }) => [name, Boolean(needs)]));
  return {
    note: { kind: "question", code, subject, head, choices, plain },
    text: fill(template, { question: fenced(lines, clean), replies }),
  };
}
