// Making one issue's next move, under its claim.
import resolvedText from "../../templates/factory/resolved.md" with { type: "text" };
import { releaseLease } from "../app/leases.ts";
import { reportIgnored } from "../github/feedback/feedback.ts";
import { resolveEach } from "../github/feedback/resolving.ts";
import { forgetWriters } from "../github/feedback/trust.ts";
import { claimKey, type KeyClaim } from "../leases/shared/keys.ts";
import { type Code, CODES } from "../platform/codes.ts";
import { checked, insist, OahError, type Refusal } from "../platform/errors.ts";
import { count, fill, shortSha } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { type Issue, post, readIssue } from "./issues.ts";
import { type FactoryPass, type IssueView, look } from "./look.ts";
import { correctionsUsed, type IssueResult, LIMIT_CODE, unreported } from "./next_move.ts";
import { cleanerFor, type Problem, questionFor, subjectOf } from "./questions.ts";
import { type Stuck, work } from "./work.ts";

const DUE = {
  "build": "to be built",
  "correct": "its pull request is to be corrected",
  "resolve": "its pull request has threads to resolve",
  "give-up": "its pull request needs more corrections than are allowed",
};
const IN_THE_WAY: Code[] = ["OAH_LEASE_CONFLICT", "OAH_LEASE_EXPIRED", "OAH_TASK_BUSY"];

export function outcomeOf(view: IssueView | { ignored: string }): IssueResult {
  if ("ignored" in view) return { state: "ignored", why: view.ignored };
  const { move, feedback } = view;
  if (move.kind !== "rest") return { state: "due", why: DUE[move.kind] };
  const ignored = feedback?.ignored.length ? `, ${count(feedback.ignored.length, "thing")} ignored` : "";
  return { state: move.state, why: feedback ? `${move.why} (CI: ${feedback.ci.state}${ignored})` : move.why };
}

/** The task gives its paths back meanwhile, since an answer may take days. */
async function ask(
  factoryPass: FactoryPass,
  view: IssueView,
  claim: KeyClaim,
  { problem, subject }: Stuck,
): Promise<IssueResult> {
  const { task, talk, issue, pull } = view;
  const head = pull?.head ?? null;
  if (task.exists && !task.state.ending) {
    if (!isEnvironmental(problem)) task.record({ type: "issue-asked", subject });
    if (task.state.lease) await releaseLease(task, { force: true, reason: "it waits for an answer" });
  }
  const last = talk.questions.at(-1);
  if (last?.subject === subject && last.head === head && !last.answer) {
    return { state: "waiting", why: `it waits for an answer to ${problem.code}` };
  }
  const { note, text } = questionFor(problem, { subject, head, clean: cleanerFor(task) });
  factoryPass.github.session.report({
    kind: "shown",
    title: `${problem.code}: ${problem.message}`,
    lines: problem.details ?? [],
  });
  await claim.renew();
  await post(factoryPass.github, issue.number, note, text);
  return { state: "asked", why: `it waits for an answer to ${problem.code}` };
}

async function limitQuestion({ talk, feedback }: IssueView): Promise<Stuck> {
  const { objections, number } = feedback!;
  const open = unreported(talk, objections.map(({ key }) => key));
  const problem: Problem = {
    code: LIMIT_CODE,
    message: `After ${count(correctionsUsed(talk), "correction")}, this still stands against #${number}:`,
    details: objections.filter(({ key }) => open.includes(key)).map(({ title }) => title),
    choices: [{ name: "more", does: "allow as many corrections again" }],
  };
  return { problem, subject: await subjectOf(problem, null) };
}

async function resolve(
  { github, trust }: FactoryPass,
  { issue, feedback, threads }: IssueView,
): Promise<IssueResult> {
  const keys: string[] = [];
  const { problem } = await checked(async () => {
    for await (const key of resolveEach(github, trust, feedback!, threads)) keys.push(key);
  });
  const values = {
    pull: `${feedback!.number}`,
    head: shortSha(feedback!.head),
    threads: count(keys.length, "thread"),
  };
  if (keys.length > 0) {
    await post(github, issue.number, { kind: "resolved", keys }, fill(resolvedText, values));
  }
  insist(problem);
  return { state: "resolved", why: `${values.threads} on #${values.pull}` };
}

/** Such a failure is the operator's to see to, and the next pass tries again. */
const isEnvironmental = ({ code }: Refusal): boolean => CODES[code].exit === 69 || code === "OAH_PR_FAILED";

/** Whether a machine that has only what was pushed would pay anew for what this one has done. */
function wouldBePaidAgain(task: Task, { code }: Refusal): boolean {
  if (!task.exists) return false;
  const { draft, lastCall, pushed, finishedAt } = task.state;
  if (/^OAH_(ENGINE|SETUP)_/.test(code)) return draft !== null;
  return lastCall !== null && (pushed === null || pushed !== finishedAt);
}

async function makeMove(factoryPass: FactoryPass, view: IssueView, claim: KeyClaim): Promise<IssueResult> {
  const { session } = factoryPass.github;
  if (view.feedback) reportIgnored(factoryPass.github, view.feedback);
  if (view.move.kind === "resolve") return await resolve(factoryPass, view);
  if (view.move.kind === "give-up") return await ask(factoryPass, view, claim, await limitQuestion(view));
  const { value, problem } = await checked(() => work(factoryPass, view, claim));
  session.signal.throwIfAborted();
  if (value) return "state" in value ? value : await ask(factoryPass, view, claim, value);
  if (IN_THE_WAY.includes(problem.code)) return { state: "postponed", why: problem.message };
  const stuck = { problem, subject: await subjectOf(problem, null) };
  if (!isEnvironmental(problem)) return await ask(factoryPass, view, claim, stuck);
  // This clone can go on for free. The comment keeps fresh runners from paying for the same work again and again.
  if (wouldBePaidAgain(view.task, problem)) await checked(() => ask(factoryPass, view, claim, stuck));
  throw new OahError(problem);
}

/** Another factory may act until the claim is had, so what was seen before that is looked at again. */
export async function attend(factoryPass: FactoryPass, issue: Issue): Promise<IssueResult> {
  const { github } = factoryPass;
  const first = outcomeOf(await look(factoryPass, issue));
  if (first.state !== "due") return first;
  const claimed = await checked(() => claimKey(github.session, `issue:${issue.number}`));
  if (claimed.problem?.code === "OAH_LEASE_CONFLICT") {
    return { state: "claimed", why: "another factory has it" };
  }
  insist(claimed.problem);
  await using claim = claimed.value!;
  forgetWriters(factoryPass.trust);
  const view = await look(factoryPass, await readIssue(github, issue.number));
  if ("ignored" in view || view.move.kind === "rest") return outcomeOf(view);
  github.session.report({
    kind: "did",
    ok: true,
    text: `#${issue.number} is claimed: ${DUE[view.move.kind]}`,
  });
  return await makeMove(factoryPass, view, claim);
}
