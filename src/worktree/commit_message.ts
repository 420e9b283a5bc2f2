// The words of a task's commit: a subject, and a body that says what and why.
import { homeFolder } from "../platform/paths.ts";
import { withoutMachinePaths } from "../platform/privacy.ts";
import { masker } from "../platform/secrets.ts";
import { shortened } from "../platform/section.ts";
import { linesOf, unique } from "../platform/text.ts";
import { wrap } from "../platform/wrap.ts";
import { AUTHOR_TRAILER, TASK_TRAILER } from "../task/authors.ts";
import { hasCommits, planKey, type Wording } from "../task/commit_state.ts";
import { parsePacket } from "../task/packet.ts";
import { findingsById } from "../task/review_state.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";

const WIDTH = 72;
const MAX_PARAGRAPH = 1200;
const MAX_PARAGRAPHS = 12;
const MAX_SUBJECT = 200;
const ITEM = /^(?:[-*+]|\d+[.)]) /;
/** At the start of a line, git takes these for a comment, a trailer or the start of a patch. */
const NO_LINE_START = /^(#|---|[\w-]+-by:|Oah-Task:|Agent-Engine:)/i;

// An engine wrote the message, and GitHub obeys some words in one: it closes an issue, or runs no CI.
const CLOSES_AN_ISSUE =
  /\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +)((?:([\w.-]{1,99}\/[\w.-]{1,99})?#|GH-|https?:\S{1,300}?\/(?:issues|pull)\/)(\d+))/gi;
const SKIPS_CI = /(?<!\[)\[+(skip ci|ci skip|no ci|skip actions|actions skip)\]+/gi;

/** Only takes away, so that a subject never grows past a project's limit. */
export const inertSubject = (text: string): string =>
  text.replace(SKIPS_CI, "$1").replace(
    CLOSES_AN_ISSUE,
    (_, verb, _link, project, number) => `${verb}${project ? `${project} ` : ""}${number}`,
  );

/** In parentheses an issue is still linked. */
const inertBody = (text: string): string => text.replace(SKIPS_CI, "($1)").replace(CLOSES_AN_ISSUE, "$1($2)");

function wrapped(paragraph: string): string {
  const indent = " ".repeat(ITEM.exec(paragraph)?.[0].length ?? 0);
  return wrap(
    paragraph.split(" "),
    WIDTH,
    (word, isFirst) => !isFirst && indent || (NO_LINE_START.test(word) ? " " : ""),
  );
}

/** Paragraphs and list items, each filled to the width that `git log` expects. */
export function bodyOf(...texts: string[]): string {
  const parts = unique(texts).flatMap((text) =>
    linesOf(text).join("\n").split(/\n\s*\n|\n(?=[ \t]*(?:[-*+]|\d+[.)]) )/)
  ).map((part) => inertBody(shortened(part.replace(/^(\s*)\\(?=#|<!--)/gm, "$1"), MAX_PARAGRAPH)))
    .filter(Boolean).slice(0, MAX_PARAGRAPHS);
  const gapBefore = (at: number) =>
    at === 0 ? "" : ITEM.test(parts[at]!) && ITEM.test(parts[at - 1]!) ? "\n" : "\n\n";
  return parts.map((part, at) => gapBefore(at) + wrapped(part)).join("");
}

/**
 * The task's first commit says what its plan says. One that has to go on top of others says what its worker proposed,
 * or else what it corrects. `amends` is the wording of the commit that this one replaces.
 */
export async function wordingOf(task: Task, head: string, amends: Wording | null): Promise<Wording> {
  const { state, session: { env } } = task;
  const { name, accepted, commit: { proposed, corrected, account } } = state;
  if (amends && amends.plan === null) return { ...amends, subject: state.subject ?? amends.subject };
  const isOnTop = !amends && hasCommits(state, head);
  const [subject, ...why] = isOnTop && proposed ? linesOf(proposed) : [];
  const titles = findingsById(state.reviews, isOnTop ? corrected : []).map(({ title }) => `- ${title}`);
  const own = [
    why.join("\n"),
    titles.length > 0 ? ["This corrects:", ...titles].join("\n") : "",
    isOnTop ? account : "",
  ].find(
    Boolean,
  );
  const { sections } = accepted && !own ? await parsePacket(accepted.packet, name) : { sections: null };
  const fit = (text = "") =>
    withoutMachinePaths(masker(env)(text), [state.worktree, state.checkout], homeFolder(env));
  return {
    subject: state.subject ??
      inertSubject(fit(subject ? shortened(subject, MAX_SUBJECT) : accepted?.title ?? name)),
    body: own ? bodyOf(fit(own)) : bodyOf(fit(sections?.["Problem"]), fit(sections?.["Desired outcome"])),
    plan: subject || own ? null : planKey(state),
  };
}

/** `earlier` are those of the commit that is replaced. Hooks add theirs again, but Gerrit's would be another. */
export function trailersOf(state: TaskState, head: string, earlier: string[]): string[] {
  const authors = hasCommits(state, head) ? state.uncommittedAuthors : state.authors;
  const kept = (key: string) => earlier.filter((line) => line.startsWith(`${key}:`));
  const own = [
    `${TASK_TRAILER}: ${state.name}`,
    ...kept(AUTHOR_TRAILER),
    ...authors.map((author) => `${AUTHOR_TRAILER}: ${author}`),
  ];
  return unique([...state.rules.isPrivate ? [] : own, ...kept("Change-Id")]);
}

export const messageOf = ({ subject, body }: Wording, trailers: string[]): string =>
  `${[subject, body, trailers.join("\n")].filter(Boolean).join("\n\n")}\n`;
