// Passes over the issues: once, or until the user stops it.
import consent from "../../templates/factory/consent.md" with { type: "text" };
import { retireMerged } from "../app/merged.ts";
import { targetRulesOf } from "../github/feedback/demands.ts";
import { reportIgnored } from "../github/feedback/feedback.ts";
import { readerFor } from "../github/feedback/reader.ts";
import { forgetWriters, type Trust, trustIn } from "../github/feedback/trust.ts";
import { refuseWorker } from "../loop/control.ts";
import { oah } from "../platform/advice.ts";
import type { Code } from "../platform/codes.ts";
import { parseConfig, readConfig } from "../platform/config.ts";
import { sleep } from "../platform/context.ts";
import { checked, insist, type Refusal } from "../platform/errors.ts";
import { CONFIG_FILE, POLICY_FILE } from "../platform/paths.ts";
import { fetchDefault, findTarget } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";
import { count, fill, linesOf, shortSha } from "../platform/text.ts";
import { openTaskNames, Task } from "../task/task.ts";
import { attend, outcomeOf } from "./attend.ts";
import { type Issue, readIssue, readLabelled } from "./issues.ts";
import { type FactoryPass, look, type Orders } from "./look.ts";
import type { IssueResult } from "./next_move.ts";

/** Every issue would meet these, and only the operator can cure them. */
const FATAL: Code[] = [
  "OAH_ENGINE_MISSING",
  "OAH_ENGINE_AUTH",
  "OAH_ENGINE_BILLING",
  "OAH_GIT_IDENTITY",
  "OAH_CONFIG_INVALID",
  "OAH_CONFIG_UNKNOWN_KEY",
];

/** How long someone who had no write access is not asked about again. */
const STRANGER_MS = 15 * 60_000;

type Report = IssueResult & { number: number };

/** What a factory that polls keeps from one pass to the next. */
interface Memory {
  /** Each issue's last report, so that only what is new is said. */
  known: Map<number, Report>;
  writes: Trust["writes"];
  writesSince: number;
}

async function beginShift(
  session: Session,
  orders: Orders,
  writes?: Trust["writes"],
): Promise<{ factoryPass: FactoryPass; issues: Issue[] }> {
  const { preflight } = readConfig(session.git);
  const known = await findTarget(session.git, preflight);
  const github = await readerFor(session, known.remote);
  const issues = orders.issue
    ? [await readIssue(github, orders.issue)]
    : await readLabelled(github, orders.label);
  const { target, tip: base } = await fetchDefault(session.git, known, preflight);
  const config = parseConfig(await session.git.show(base, CONFIG_FILE), `${shortSha(base)}:${CONFIG_FILE}`);
  const targetRules = targetRulesOf(github, target.branch, base, await session.git.show(base, POLICY_FILE));
  return {
    factoryPass: { ...orders, github, targetRules, trust: trustIn(config.review.bots, writes) },
    issues,
  };
}

const lineOf = ({ number, state, why }: Report): string => `#${number} ${state}: ${why}`;
const failure = ({ code, message }: Refusal): IssueResult => ({
  state: "failed",
  why: `${code}: ${message}`,
});

function resultOf(reports: Report[], { label }: Orders, data: object = {}): Result {
  const failed = reports.filter(({ state }) => state === "failed");
  return {
    data: { issues: reports, ...data },
    lines: reports.length > 0 ? reports.map(lineOf) : [`No open issue has the label "${label}".`],
    refusal: failed.length === 0 ? null : {
      code: "OAH_FACTORY_INCOMPLETE",
      message: `${count(failed.length, "issue")} could not be seen to.`,
      details: failed.map(lineOf),
    },
  };
}

export async function listIssues(session: Session, orders: Orders): Promise<Result> {
  const { factoryPass, issues } = await beginShift(session, orders);
  const reports: Report[] = [];
  for (const issue of issues) {
    const { value: view, problem } = await checked(() => look(factoryPass, issue));
    session.signal.throwIfAborted();
    if (view && "feedback" in view && view.feedback) reportIgnored(factoryPass.github, view.feedback);
    reports.push({ number: issue.number, ...view ? outcomeOf(view) : failure(problem) });
  }
  const due = reports.filter(({ state }) => state === "due").map(({ number }) => number);
  return resultOf(reports, orders, { due });
}

/** A merge closes the issue, which no pass then sees again. Its task would stay open, and keep its worktree. */
async function closeMerged(session: Session, issues: Issue[], known: Memory["known"]): Promise<void> {
  const live = issues.map(({ number }) => number).filter((number) => known.get(number)?.state !== "done");
  const tasks = openTaskNames(session).map((name) => new Task(session, name)).filter(({ state }) =>
    state.fromGitHub?.issue && !live.includes(state.fromGitHub.issue) && (state.pull?.open ?? state.pushed)
  );
  await retireMerged(session, tasks);
}

async function pass(session: Session, orders: Orders, memory: Memory): Promise<void> {
  if (Date.now() - memory.writesSince > STRANGER_MS) {
    Object.assign(memory, { writes: new Map(), writesSince: Date.now() });
  }
  forgetWriters(memory);
  const { known, writes } = memory;
  const { factoryPass, issues } = await beginShift(session, orders, writes);
  const seeTo = async (issue: Issue) => {
    const { value, problem } = await checked(() => attend(factoryPass, issue));
    session.signal.throwIfAborted();
    if (problem && FATAL.includes(problem.code)) insist(problem);
    const report = { number: issue.number, ...value ?? failure(problem) };
    const before = known.get(issue.number);
    if (!before || lineOf(before) !== lineOf(report)) {
      const text = [lineOf(report), ...problem?.details ?? []].join("\n");
      session.report({ kind: "did", ok: !problem, text });
    }
    known.set(issue.number, report);
  };
  for (const issue of issues) await seeTo(issue);
  // Whoever held its paths may have finished by now.
  for (const issue of issues) if (known.get(issue.number)?.state === "postponed") await seeTo(issue);
  await closeMerged(session, issues, known);
}

async function announce(session: Session, { label, limits, maxCorrections }: Orders): Promise<void> {
  const { preflight, budget } = readConfig(session.git);
  const { repository } = await readerFor(session, (await findTarget(session.git, preflight, true)).remote);
  const { calls = budget.max_calls, minutes = budget.max_minutes, usd = budget.max_usd } = limits;
  const text = fill(consent, {
    label,
    repository: repository.path,
    corrections: count(maxCorrections, "correction"),
    budget: `${count(calls, "engine call")}, ${count(minutes, "minute")} and $${usd}`,
  });
  session.report({ kind: "shown", title: "The factory:", lines: linesOf(text.trimEnd()) });
}

/** Without `pollSeconds` it makes one pass. With them, a Ctrl-C is how it is meant to end. */
export async function runFactory(
  session: Session,
  orders: Orders,
  pollSeconds: number | null,
): Promise<Result> {
  refuseWorker(session);
  await announce(session, orders);
  const known = new Map<number, Report>();
  const memory: Memory = { known, writes: new Map(), writesSince: Date.now() };
  try {
    await pass(session, orders, memory);
    if (pollSeconds === null) return resultOf([...known.values()], orders);
    session.report({ kind: "did", ok: true, text: `looking again every ${pollSeconds}s; Ctrl-C stops` });
    for (let said = "";;) {
      await sleep(pollSeconds * 1000, session.signal);
      const { problem } = await checked(() => pass(session, orders, memory));
      if (problem && (session.signal.aborted || FATAL.includes(problem.code))) insist(problem);
      const text = problem ? failure(problem).why : "";
      if (text && text !== said) session.report({ kind: "did", ok: false, text });
      said = text;
    }
  } catch (error) {
    if (pollSeconds === null || !session.signal.aborted) throw error;
    const lines = ["The factory has stopped. Work under way is kept, and goes on when it starts again."];
    return { data: { issues: [...known.values()] }, lines, next: oah`factory` };
  }
}
