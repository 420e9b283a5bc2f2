import { isSettled } from "../gates/status.ts";
import { isLive } from "../leases/lease.ts";
import { teammatesStatus } from "../leases/teammates_view.ts";
import { labelled } from "../loop/confirmation.ts";
import { observeWork } from "../loop/facts.ts";
import { gatesOf, gatesRule } from "../loop/rules.ts";
import { inspect } from "../loop/status.ts";
import { choicesOf } from "../loop/stop.ts";
import { gateData, gateLines, reviewLines, summaryData } from "../loop/summary.ts";
import { flowLine } from "../modes/browser/view.ts";
import { designLines } from "../modes/design/decisions.ts";
import { evolutionLines } from "../modes/evolve/view.ts";
import { laneLines } from "../modes/team/view.ts";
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

function statusLines({ facts, step, status }: Inspected, inFull: boolean): string[] {
  const { state } = facts;
  const stop = step.kind === "stop" && status.state !== "running" ? step.stop : null;
  const doing = status.state === "paused"
    ? `paused before: ${status.doing}`
    : [status.state, status.state === "ready" ? "" : status.doing].filter(Boolean).join(": ");
  const next = inFull && stop ? choicesOf(state.name, stop) ?? status.next : status.next;
  return [
    `${state.name}${status.title ? `: ${status.title}` : ""}`,
    ...[
      ...labelled("State", [doing, ...(inFull ? stop?.details?.map((line) => `  ${line}`) ?? [] : [])]),
      ...labelled("Where", [
        `${status.branch ?? "detached"}${
          status.head ? ` at ${shortSha(status.head)}` : ""
        } in ${state.worktree}`,
      ]),
      ...labelled("Pull", pullLines(state)),
      ...(inFull && state.accepted ? labelled("Design", designLines(state.design)) : []),
      ...evolutionLines(state).slice(0, inFull && !stop?.code.startsWith("OAH_EVOLVE_") ? undefined : 1),
      ...labelled("Lease", leaseLine(state)),
      ...labelled("Steps", inFull || !state.implemented ? laneLines(state, status.state === "running") : []),
      ...(inFull && facts.snapshot && state.accepted
        ? labelled("Gates", gateLines(state, gatesOf(facts)))
        : []),
      ...labelled("Browser", (inFull && facts.snapshot && facts.browser?.verdicts.map(flowLine)) || []),
      ...(inFull && state.series.rounds.length > 0 ? reviewLines(state) : []),
      ...(inFull ? labelled("Notes", state.notices.map(({ text }) => text)) : []),
      ...labelled(
        "Spent",
        state.spend.calls > 0 && facts.snapshot ? [describeBudget(state, facts.settings)] : [],
      ),
      ...labelled("Activity", [
        `${duration(Math.max(0, Date.now() - Date.parse(status.last_activity)))} ago`,
      ]),
      ...labelled("Next", next?.split("\n") ?? []),
    ].map((line) => `  ${line}`),
  ];
}

function detailOf({ facts, step, status }: Inspected) {
  const stop = step.kind === "stop" && status.state !== "running" ? step.stop : null;
  const { accepted, scope, series, notices, ending } = facts.state;
  const intent = accepted && { revision: accepted.revision, digest: accepted.digest };
  return {
    ...status,
    intent,
    scope,
    stop,
    ending,
    pull_request: ending ? null : facts.state.pull?.open ?? null,
    rounds: series.rounds,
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
  if (published.length > 0) await (await import("./merged.ts")).noticeMerges(published);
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
      gates: gateData(facts.state, gates),
    },
    lines: gateLines(facts.state, gates),
    refusal: gatesRule(facts),
  };
}
