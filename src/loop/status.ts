import { shortened } from "../platform/section.ts";
import { isLive } from "../leases/lease.ts";
import { type NextAdvice, oah } from "../platform/advice.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import { stat } from "../platform/files.ts";
import { targetName } from "../platform/remote.ts";
import { duration, unique } from "../platform/text.ts";
import { limitsOf } from "../task/budget.ts";
import type { Lease } from "../task/events.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { whyMissing } from "../worktree/places.ts";
import { type BareFacts, bareFacts, type Facts, observe } from "./facts.ts";
import { nextStep } from "./next_step.ts";
import type { Position } from "./run.ts";
import { nameOfNext, type Next, type Step } from "./step.ts";
import { PREPARE, RECOVER } from "./steps.ts";
import { answerCommand, recommendedAt, stopAt } from "./stop.ts";

export function leaseData(lease: Lease) {
  const { task, agent, scope, worktree, note, takenAt, expiresAt } = lease;
  const times = {
    created_at: new Date(takenAt).toISOString(),
    expires_at: new Date(expiresAt).toISOString(),
  };
  return {
    task,
    agent,
    scope,
    worktree,
    note,
    ...times,
    state: isLive(lease, Date.now()) ? "active" : "STALE",
  };
}

/** How the last run or call ended, where that is something to tell: it died, was stopped, or failed. */
export function lastFailure({ name, control }: TaskState, next: Next): Refusal | null {
  const resume = oah`resume ${name}`;
  if (next.kind === "ended") return null;
  if (control.holder) {
    // A run words its result while it still holds the task.
    const { pid, at } = control.holder;
    return pid === Deno.pid && at === Math.round(performance.timeOrigin) ? null : {
      code: "OAH_RUN_DIED",
      message:
        "Its process is gone. Its finished steps are kept, and oah looks for lost work when you resume or drop it.",
      next: resume,
    };
  }
  const refusal = control.last?.command === "run" || control.last?.command === "call"
    ? control.last.refusal
    : null;
  // A command that was merely mistyped says nothing about the task.
  const isMoot = refusal?.code === "OAH_USAGE" || refusal?.code === "OAH_NOTHING_ASKED";
  return next.kind === "stop" || next.kind === "ready" || isMoot
    ? null
    : refusal && { next: resume, ...refusal };
}

const labelOf = (steps: Step[]): string => unique(steps.map(({ label }) => label)).join(", and ");

function outlook(
  task: Task,
  next: Next,
  running: boolean,
): { state: string; doing: string; next: NextAdvice | null } {
  const { name, control, ending } = task.state;
  if (next.kind === "ended") return { state: ending!.how, doing: "", next: null };
  const { doing, holder } = control;
  // A run that holds the task at a stop is asking in its terminal.
  if (running && (next.kind !== "stop" || (doing && holder?.command !== "run"))) {
    const text = doing
      ? `${doing.text} (${duration(Date.now() - doing.since)} so far)`
      // What is open or ready while a process holds the task is that process's present work.
      : next.kind !== "work" || nameOfNext(next) === RECOVER.name
      ? holder?.command === "land" ? "land" : "at work"
      : labelOf(next.steps);
    return { state: "running", doing: text, next: oah`watch ${name}` };
  }
  if (nameOfNext(next) === PREPARE.name && task.state.prepared) {
    return {
      state: "paused",
      doing: `make the worktree again. ${whyMissing(task.state)}`,
      next: oah`resume ${name}`,
    };
  }
  const trouble = running ? null : lastFailure(task.state, next);
  if (trouble && next.kind !== "ready") {
    const state = {
      OAH_RUN_DIED: "died",
      OAH_CANCELLED: "cancelled",
      OAH_INTERRUPTED: "cancelled",
    }[trouble.code as string] ?? "stopped";
    return {
      state,
      doing: `${trouble.code}: ${trouble.message}`,
      next: trouble.next ?? oah`resume ${name}`,
    };
  }
  if (next.kind === "ready") return { state: "ready", doing: "land", next: oah`land ${name}` };
  if (next.kind !== "stop") {
    return { state: "paused", doing: labelOf(next.steps), next: oah`resume ${name}` };
  }
  const { stop } = next;
  const recommended = recommendedAt(stop);
  const command = recommended ? answerCommand(name, recommended) : stop.next ?? oah`resume ${name}`;
  return { state: "needs you", doing: `${stop.code}: ${stop.message}`, next: command };
}

/** An engine at work writes no events, only its logs. */
function lastActivity(task: Task): number {
  const { state } = task;
  const folders = [
    [undefined, state] as const,
    ...[...state.lanes?.byId ?? []].map(([id, { own }]) => [id, own] as const),
  ]
    .flatMap(([lane, { openCall }]) => openCall ? task.callFolder(openCall, lane) : []);
  const logs = folders.flatMap((folder) =>
    ["events.jsonl", "stderr.log"].map((name) => stat(`${folder}/${name}`))
  );
  return Math.max(state.lastEventAt, ...logs.map((log) => log?.mtime?.getTime() ?? 0));
}

/** Where a task stands, given facts that were just read. */
export function statusFrom(task: Task, facts: Facts | BareFacts, next: Next, running = false) {
  const { state } = task;
  return {
    task: state.name,
    title: state.accepted?.title ?? (shortened(state.request ?? "", 80) || null),
    branch: facts.snapshot?.branch ?? state.branch,
    worktree: state.worktree,
    target: targetName(state.target),
    base: state.base,
    head: facts.snapshot?.head ?? (state.ending?.how === "landed" ? state.ending.head : null),
    step: nameOfNext(next),
    ...outlook(task, next, running),
    lease: state.lease && leaseData(state.lease),
    stage: state.openCall?.stage ?? null,
    ...facts.modes.reduce<object>((all, { view }) => ({ ...all, ...view?.statusData?.(state, running) }), {}),
    spend: state.spend,
    minutes: state.workedMs / 60_000,
    budget: facts.snapshot ? limitsOf(state, facts.settings) : null,
    last_activity: new Date(lastActivity(task)).toISOString(),
  };
}

export type TaskStatus = ReturnType<typeof statusFrom>;

/** Never refuses: what keeps a task from being read is its status. */
export async function inspect(
  task: Task,
  running = task.isRunning,
): Promise<Position & { status: TaskStatus }> {
  const seen = await checked(() => observe(task));
  const facts = seen.value ?? await bareFacts(task.state);
  let next: Next = seen.problem ? { kind: "stop", stop: stopAt(seen.problem) } : nextStep(facts);
  if (next.kind === "stop" && running && task.state.control.doing) {
    // `oah answer` would find the task busy.
    const instead = oah`cancel ${task.name}`.after("Answer in the terminal that runs it, or:");
    next = { kind: "stop", stop: { ...next.stop, choices: [], next: instead } };
  }
  return { facts, next, status: statusFrom(task, facts, next, running) };
}
