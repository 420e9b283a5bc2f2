// Building an issue, or correcting its pull request, with the workflow that every task has.
import correctedText from "../../templates/factory/corrected.md" with { type: "text" };
import { nameBillingVariables } from "../app/background.ts";
import { runAndAsk } from "../app/drive.ts";
import { limitLeft } from "../github/client.ts";
import { takeObjections } from "../github/feedback/feedback.ts";
import { addressedKeys, requiredChecks } from "../github/feedback/resolving.ts";
import { remoteBranchOf } from "../github/pulls.ts";
import { probeWorkflowRight, WORKFLOWS } from "../github/workflow_right.ts";
import { publishPull } from "../land/pull_request.ts";
import type { KeyClaim } from "../leases/shared/keys.ts";
import { withControl } from "../loop/control.ts";
import { type Position, runTask } from "../loop/run.ts";
import { sleep } from "../platform/context.ts";
import { checked, insist, refuse } from "../platform/errors.ts";
import { duration, fill, shortSha } from "../platform/text.ts";
import { describeFinding } from "../review/verdict.ts";
import { findingsById } from "../task/review_state.ts";
import { covers } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { post, readIssue, whyIgnored } from "./issues.ts";
import { type FactoryPass, type IssueView, pullOf } from "./look.ts";
import { type IssueResult, unreported } from "./next_move.ts";
import { cleanerFor, fenced, type Problem } from "./questions.ts";
import { collaborators, passOnReplies, subjectAt } from "./replies.ts";
import { taskFor } from "./tasks.ts";

// Finding out between the plan and the build whether GitHub would take the change.

/** Whether the plan names a workflow: in its scope, or in its words where the scope is wider. */
function plansWorkflows({ facts }: Position): boolean {
  const { accepted, ledger } = facts.state;
  const scope = facts.snapshot && facts.packet.value?.scope || [];
  return scope.some((path) => covers([WORKFLOWS], path)) ||
    (covers(scope, WORKFLOWS) && `${accepted?.packet} ${ledger?.text}`.includes(WORKFLOWS));
}

/** No builder is paid for a change that could not be pushed, since a runner's work ends with the runner. */
async function runIfPushable(task: Task): Promise<Position> {
  if (!task.state.started && !task.state.pushed) {
    const planned = await runTask(task, { noWait: true, untilAgreed: true });
    if (planned.next.kind === "stop") return planned;
    if (plansWorkflows(planned)) {
      const { session, state: { target }, settings: { preflight } } = task;
      const branch = `${remoteBranchOf(task)}-probe`;
      insist(await probeWorkflowRight(session.git, target.remote!, branch, preflight.fetch_timeout * 1000));
    }
  }
  return await runTask(task, { noWait: true });
}

/** GitHub counts requests by the hour. */
const LONGEST_LIMIT_MS = 61 * 60_000;

export interface Stuck {
  problem: Problem;
  subject: string;
}

/** The comment by which any factory knows that these objections have had their correction. */
async function reportCorrection(
  { github }: FactoryPass,
  { issue, talk, pull }: IssueView,
  task: Task,
  head: string,
) {
  const all = task.state.fromGitHub!.taken;
  const keys = unreported(talk, all.map(({ key }) => key));
  const taken = all.filter(({ key }) => keys.includes(key));
  if (taken.length === 0) return;
  const from = taken.at(-1)!.head;
  const findings = findingsById(task.state.reviews, taken.map(({ id }) => id)).map(describeFinding);
  const addressed = (await addressedKeys(task, head)).filter((key) => keys.includes(key));
  const note = {
    kind: "corrected",
    from,
    head,
    keys,
    addressed,
    required: await requiredChecks(task, head),
  } as const;
  const text = fill(correctedText, {
    round: `${talk.corrections.length + 1}`,
    pull: `${pull!.number}`,
    result: from === head ? "It changed nothing." : `It is now at ${shortSha(head)}.`,
    findings: fenced(findings, cleanerFor(task)),
  });
  await post(github, issue.number, note, text);
}

/** A run takes long, so whether its result is still wanted is asked again before the push. */
async function publish(
  factoryPass: FactoryPass,
  view: IssueView,
  claim: KeyClaim,
  task: Task,
): Promise<IssueResult> {
  const { github, trust, label } = factoryPass;
  const { number } = view.issue;
  const ignored = await whyIgnored(github, trust, await readIssue(github, number), label);
  if (ignored) return { state: "ignored", why: `${ignored}, so nothing was pushed` };
  await claim.renew();
  const pull = await pullOf(github, number);
  if (pull && pull.state !== "open") {
    return { state: "done", why: `its pull request #${pull.number} was ${pull.state}` };
  }
  const { head, url } = await publishPull(task, { closes: number });
  if (!view.pull) return { state: "opened", why: url };
  await reportCorrection(factoryPass, view, task, head);
  return { state: "corrected", why: url };
}

/** The work is paid for and may be lost with this machine, so a rate limit is waited out, once. */
async function publishPatiently(
  factoryPass: FactoryPass,
  view: IssueView,
  claim: KeyClaim,
  task: Task,
): Promise<IssueResult> {
  const { value, problem } = await checked(() => publish(factoryPass, view, claim, task));
  if (!problem) return value;
  const left = limitLeft(factoryPass.github.repository);
  if (left === 0 || left > LONGEST_LIMIT_MS) insist(problem);
  task.session.report({ kind: "doing", text: `waiting ${duration(left)} for GitHub's rate limit` });
  await sleep(left + 1000, task.session.signal);
  return await publish(factoryPass, view, claim, task);
}

export async function work(
  factoryPass: FactoryPass,
  view: IssueView,
  claim: KeyClaim,
): Promise<IssueResult | Stuck> {
  const { talk, pull, feedback } = view;
  const { result } = await withControl(await taskFor(factoryPass, view), "run", async (task) => {
    if (task.state.ending) refuse("OAH_TASK_CLOSED", `${remoteBranchOf(task)} has landed.`);
    nameBillingVariables(task);
    passOnReplies(task, talk);
    // A correction that broke off is finished first, so that each is one comment and one count.
    const isUnderWay = unreported(talk, task.state.fromGitHub!.taken.map(({ key }) => key)).length > 0;
    if (feedback && !isUnderWay) {
      const objections = feedback.objections.filter(({ key }) => unreported(talk, [key]).length > 0);
      await takeObjections({ ...factoryPass.github, session: task.session }, task, {
        ...feedback,
        objections,
      });
    }
    const user = collaborators(talk.questions.filter(({ head }) => head === (pull?.head ?? null)));
    const { facts, next } = await runAndAsk(user, task, () => runIfPushable(task));
    if (next.kind !== "stop") return { result: await publishPatiently(factoryPass, view, claim, task) };
    const { stop } = next;
    return { result: { problem: stop, subject: await subjectAt({ facts, stop }) }, refusal: stop };
  });
  return result;
}
