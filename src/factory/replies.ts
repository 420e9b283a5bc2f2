// How an issue and its replies reach a task.
import template from "../../templates/factory/request.md" with { type: "text" };
import { NOBODY, type User } from "../app/user.ts";
import { label, shownText } from "../github/feedback/quoting.ts";
import type { Asked } from "../loop/answer.ts";
import { gatesOf } from "../loop/rules.ts";
import { fill } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import type { Conversation, IssueQuestion } from "./conversation.ts";
import type { Issue } from "./issues.ts";
import { subjectOf } from "./questions.ts";

/** The latest this many replies are passed on. */
const MAX_REPLIES = 20;

type Reply = Conversation["replies"][number];

/** A bare `/oah retry` or `/oah more` tells an engine nothing. */
const hasWords = ({ to }: Reply): boolean => to?.answer?.text !== "" || to.code === "OAH_SCOPE_EXCEEDED";

function describeReply({ by, text, to }: Reply): string {
  return to ? `oah asked:\n${to.text}\n${by} answered:\n${text}` : `${by} wrote on the issue:\n${text}`;
}

export function requestFor({ number, title, body }: Issue, { replies }: Conversation): string {
  return fill(template, {
    number: String(number),
    title: label(title, 256),
    body: shownText(body) || "(nothing more)",
    replies: replies.filter(hasWords).slice(-MAX_REPLIES).map((each) => `\n${describeReply(each)}\n`).join(
      "",
    ),
  });
}

/** Gives the engines what collaborators have written since. An answer to this very task's stop goes its own way. */
export function passOnReplies(task: Task, { replies }: Conversation): void {
  const { told, asked } = task.state.fromGitHub!;
  const fresh = replies.filter(({ id }) => !told.includes(id));
  if (fresh.length === 0) return;
  const isOwnAnswer = ({ to }: Reply) => to && to.answer?.choice !== "retry" && asked.includes(to.subject);
  const notes = fresh.filter((each) => hasWords(each) && !isOwnAnswer(each)).slice(-MAX_REPLIES);
  task.record(
    ...notes.map((each) => ({ type: "noted", text: describeReply(each) } as const)),
    { type: "issue-heard", how: "told", replies: fresh.map(({ id }) => id) },
  );
}

export function subjectAt({ facts, stop }: Asked): Promise<string> {
  const gate = facts.snapshot && gatesOf(facts).find(({ gate }) => gate.ref === stop.gate)?.gate.digest;
  const lastObjection = stop.code === "OAH_FIX_UNHEEDED" && facts.state.fromGitHub?.taken.at(-1)?.key;
  return subjectOf(stop, [gate || null, lastObjection || null]);
}

/**
 * The collaborators, as the user of a task. A machine that starts the issue afresh meets the same stops again,
 * so every answer counts, once for each task.
 */
export function collaborators(questions: IssueQuestion[]): User {
  let hasAccepted = false;
  const answer: User["answer"] = async (task, asked, apply) => {
    const { stop } = asked;
    // A task that was taken over asks for its plan again. The standing consent covers that until a worker has run.
    if (!task.state.lastCall && stop.choices.some(({ name }) => name === "yes") && !hasAccepted) {
      task.session.report({ kind: "shown", title: "Accepted by the factory:", lines: stop.details ?? [] });
      await apply({ choice: "yes" });
      return hasAccepted = true;
    }
    const subject = await subjectAt(asked);
    const reply = questions.find((each) =>
      each.subject === subject && each.answer && !task.state.fromGitHub!.used.includes(each.answer.id) &&
      stop.choices.some(({ name }) => name === each.answer!.choice)
    )?.answer;
    if (!reply) return false;
    const { id, by, choice, text } = reply;
    task.session.report({ kind: "did", ok: true, text: `${by} answered ${stop.code}: ${choice}` });
    await apply({ choice, text: choice === "waive" ? `${text} (${by}, on the issue)` : text });
    task.record({ type: "issue-heard", how: "used", replies: [id] });
    return true;
  };
  return { ...NOBODY, answer };
}
