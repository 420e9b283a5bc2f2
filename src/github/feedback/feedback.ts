// Everything that stands against a pull request's present head.
import { capped } from "../../platform/text.ts";
import type { Objection } from "../../task/feedback_state.ts";
import type { Task } from "../../task/task.ts";
import { type Ci, readCi } from "../ci.ts";
import { describeFailure, type FailedCheck, ignoredChecks, readFailures } from "./checks.ts";
import { questionOf, type TargetRules } from "./demands.ts";
import { weighReviews, weighThreads } from "./objections.ts";
import { type GitHubReader, unreadable } from "./reader.ts";
import { readChangeRequests, readOpenThreads, type Thread } from "./threads.ts";
import { handsOn, learnWho, type Trust } from "./trust.ts";

/** How many objections one correction is given. */
const MAX_AT_ONCE = 20;

export interface Feedback {
  number: number;
  head: string;
  ci: Ci;
  /** A failed check is described only once it is taken, since that needs its log. */
  objections: (Objection | FailedCheck)[];
  threads: Thread[];
  ignored: string[];
}

export async function readFeedback(
  github: GitHubReader,
  trust: Trust,
  targetRules: TargetRules,
  { number, head }: { number: number; head: string },
): Promise<Feedback> {
  const question = await questionOf(github, targetRules, number);
  const [ci, threads, reviews] = await Promise.all([
    readCi(github.session, github.remote, head, question),
    readOpenThreads(github, number),
    readChangeRequests(github, number),
  ]);
  if (!ci.results) unreadable("The checks", ci.why.replace(/^[a-z ]*could not be read from GitHub: /, ""));
  await learnWho(
    github,
    trust,
    [...threads.flatMap(({ comments }) => comments), ...reviews].flatMap(handsOn),
  );
  const failures = await readFailures(github, head, ci);
  const weighed = [await weighReviews(reviews, trust), await weighThreads(threads, trust)];
  return {
    number,
    head,
    ci,
    threads,
    objections: [...failures, ...weighed.flatMap(({ objections }) => objections)],
    ignored: [...ignoredChecks(ci), ...weighed.flatMap(({ ignored }) => ignored)],
  };
}

export function reportIgnored({ session }: GitHubReader, { number, ignored }: Feedback): void {
  if (ignored.length > 0) {
    session.report({ kind: "shown", title: `Ignored on #${number}:`, lines: capped(ignored, 30) });
  }
}

export function untaken({ state }: Task, { objections }: Feedback): Feedback["objections"] {
  return objections.filter(({ key }) => !state.fromGitHub?.taken.some((taken) => taken.key === key));
}

/** Makes findings of the objections that the task has not had yet, and returns their ids. */
export async function takeObjections(
  github: GitHubReader,
  task: Task,
  feedback: Feedback,
): Promise<string[]> {
  // A task that was taken over has inherited some findings, though not what they were made from.
  const before = Math.max(
    0,
    ...task.state.reviews.findings.map(({ id }) => Number(/^PR(\d+)$/.exec(id)?.[1] ?? 0)),
  );
  const objections: (Objection & { id: string })[] = [];
  for (const each of untaken(task, feedback).slice(0, MAX_AT_ONCE)) {
    const objection = "source" in each ? each : await describeFailure(github, each);
    objections.push({ ...objection, id: `PR${before + objections.length + 1}` });
  }
  if (objections.length === 0) return [];
  task.record({ type: "objected", head: feedback.head, objections });
  const lines = objections.map(({ id, title, path }) => `${id} ${title}${path ? ` (${path})` : ""}`);
  task.session.report({ kind: "shown", title: `Taken from #${feedback.number}:`, lines });
  return objections.map(({ id }) => id);
}
