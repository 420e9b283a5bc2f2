import { isSettled } from "../gates/status.ts";
import { isLive } from "../leases/lease.ts";
import { teammatesStatus } from "../leases/teammates_view.ts";
import { observeWork } from "../loop/facts.ts";
import { probesOf } from "../loop/proof.ts";
import { gatesOf, gatesRule } from "../loop/rules.ts";
import { screen } from "../loop/screen.ts";
import { inspect } from "../loop/status.ts";
import { choicesOf, type Stop, stopData } from "../loop/stop.ts";
import { gateData, gateLines, proofSections, reviewSections, summaryData } from "../loop/summary.ts";
import { insist } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";
import { duration, shortSha } from "../platform/text.ts";
import { describeBudget } from "../task/budget.ts";
import { showScope } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import { findTask, openTaskNames, Task } from "../task/task.ts";

type Inspected = Awaited<ReturnType<typeof inspect>>;

function leaseLine({ lease }: TaskState): string[] {
  if (!lease) return [];
  const time = isLive(lease, Date.now()) ? `active, ${duration(lease.expiresAt - Date.now())} left` : "STALE";
  return [
    [showScope(lease.scope), time, lease.agent && `agent ${lease.agent}`, lease.note].filter(Boolean).join(
      "; ",
    ),
  ];
}

function pullLines({ ending, pull }: TaskState): string[] {
  if (!ending) return pull?.open ? [pull.open.url] : [];
  const merge = ending.how === "landed" && ending.merge;
  return merge
    ? [`${merge.url}, merged as ${shortSha(merge.commit)}`, ...merge.flag ? [merge.flag] : []]
    : [];
}

/** A stop counts only while nothing is at work on the task. */
const stopOf = ({ next, status }: Inspected): Stop | null =>
  next.kind === "stop" && status.state !== "running" ? next.stop : null;

function statusLines(seen: Inspected, inFull: boolean): string[] {
  const { facts, status } = seen;
  const { state } = facts;
  const stop = stopOf(seen);
  const doing = status.state === "paused"
    ? `paused before: ${status.doing}`
    : [status.state, status.state === "ready" ? "" : status.doing].filter(Boolean).join(": ");
  const next = inFull && stop ? choicesOf(state.name, stop) ?? status.next : status.next;
  const shown = { inFull, stop, isRunning: status.state === "running" };
  const lines = screen({
    "State": [doing, ...(inFull ? stop?.details?.map((line) => `  ${line}`) ?? [] : [])],
    "Where": [
      `${status.branch ?? "detached"}${
        status.head ? ` at ${shortSha(status.head)}` : ""
      } in ${state.worktree}`,
    ],
    "Pull": pullLines(state),
    "Lease": leaseLine(state),
    "Gates": inFull && facts.snapshot && state.accepted ? gateLines(facts) : [],
    ...inFull && facts.snapshot && probesOf(facts) && proofSections(facts),
    ...inFull && state.reviews.rounds.length > 0 && reviewSections(state),
    "Notes": inFull ? state.notices.map(({ text }) => text) : [],
    "Spent": state.spend.calls > 0 && facts.snapshot ? [describeBudget(state, facts.settings)] : [],
    "Activity": [`${duration(Math.max(0, Date.now() - Date.parse(status.last_activity)))} ago`],
    "Next": next?.toString().split("\n") ?? [],
  }, facts.modes.flatMap(({ view }) => view?.status?.(facts, shown) ?? []));
  return [`${state.name}${status.title ? `: ${status.title}` : ""}`, ...lines.map((line) => `  ${line}`)];
}

function detailOf(seen: Inspected) {
  const [{ facts, status }, stop] = [seen, stopOf(seen)];
  const { accepted, scope, reviews, notices, ending } = facts.state;
  const intent = accepted && { revision: accepted.revision, digest: accepted.digest };
  return {
    ...status,
    intent,
    scope,
    stop: stop && stopData(stop),
    ending,
    pull_request: ending ? null : facts.state.pull?.open ?? null,
    rounds: reviews.rounds,
    notices,
    ...(facts.snapshot ? summaryData(facts) : {}),
  };
}

/** The named task, or every open one. */
export async function statusResult(session: Session, name?: string): Promise<Result> {
  const tasks = name === undefined
    ? openTaskNames(session).map((each) => new Task(session, each))
    : [findTask(session, name)];
  const published = session.offline
    ? []
    : tasks.filter(({ state }) => !state.ending && (state.pull?.open ?? state.pushed));
  if (published.length > 0) await (await import("./merged.ts")).retireMerged(session, published);
  const all = await Promise.all(tasks.map((task) => inspect(task)));
  const here = all.filter(({ status }) => status.worktree === session.root);
  const current = all.length === 1 ? all[0] : here.length === 1 ? here[0] : undefined;
  const teammates = name === undefined ? await teammatesStatus(session) : null;
  const overview = {
    tasks: all.map(({ status }) => status),
    leases: all.flatMap(({ status }) => status.lease ?? []),
    ...(teammates && { teammates: teammates.data }),
  };
  const lines = all.length === 0
    ? ['No task is open. To start one: oah run "what you want"']
    : all.flatMap((each, index) => [...(index > 0 ? [""] : []), ...statusLines(each, all.length === 1)]);
  return {
    data: { ...(current && detailOf(current)), ...(name === undefined ? overview : {}) },
    lines: teammates ? [...lines, "", ...teammates.lines] : lines,
  };
}

export async function gatesResult(task: Task): Promise<Result> {
  const facts = await observeWork(task);
  insist(facts.ledger.problem);
  const gates = gatesOf(facts);
  return {
    data: {
      task: task.name,
      met: gates.every(isSettled) && !gatesRule(facts),
      gates: gateData(facts, gatesOf(facts)),
    },
    lines: gateLines(facts),
    refusal: gatesRule(facts),
  };
}
