import { isLive } from "../leases/lease.ts";
import { designData } from "../modes/design/decisions.ts";
import { teamData } from "../modes/team/view.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import { stat } from "../platform/files.ts";
import { targetName } from "../platform/remote.ts";
import { duration } from "../platform/text.ts";
import { limitsOf } from "../task/budget.ts";
import type { Lease } from "../task/events.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { whyMissing } from "../worktree/places.ts";
import { type BareFacts, type Facts, observe } from "./facts.ts";
import { nextStep, type Step } from "./next_step.ts";
import { answerCommand } from "./stop.ts";

const DOING: Record<Exclude<Step["kind"], "stop" | "ended">, string> = {
  "prepare": "make the worktree",
  "recover": "close what was cut off",
  "adopt": "take up changes made by hand",
  "set-up": "set the worktree up",
  "plan": "plan",
  "replan": "ask for checks that can fail",
  "assume": "take the recommended answers",
  "conclude": "write the design down",
  "write-draft": "write the plan down",
  "accept": "accept the plan",
  "lease": "take the lease",
  "baseline": "run the gates on the base",
  "check": "run the gates",
  "browse": "run the browser flows",
  "mend-flows": "repair a browser flow",
  "build": "build",
  "run-steps": "run the team's steps",
  "measure-base": "measure the base",
  "try-idea": "try an idea",
  "judge-idea": "check and measure an idea",
  "restore-best": "bring back the best files",
  "end-experiments": "end the experiments",
  "measure-result": "measure the result",
  "set-gap-check": "put your check in the plan",
  "enshrine": "add the standing gate",
  "merge-standing": "merge the standing gates",
  "try-gap": "run the check without the fix",
  "sharpen": "have the check catch the regression",
  "repair": "repair a failed gate",
  "correct": "correct the findings",
  "third-way": "find a third way",
  "wait": "wait for the engine's service",
  "satisfy-hooks": "correct what the commit hooks refused",
  "resolve": "resolve conflicts",
  "continue-rebase": "go on with the rebase",
  "settle-rebase": "record the rebase",
  "commit": "commit",
  "review": "review",
  "panel": "ask the panel",
  "evaluate": "weigh the generation",
  "roll-back": "go back to the best generation",
  "wonder": "ask what is not known",
  "reflect": "draft the next spec",
  "next-generation": "begin the next generation",
  "write-spec": "write the spec down",
  "converge": "end the evolution",
  "finish": "finish",
  "ready": "land",
};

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
export function mishap({ name, control }: TaskState, step: Step): Refusal | null {
  const next = `oah resume ${name}`;
  if (step.kind === "ended") return null;
  if (control.holder) {
    return {
      code: "OAH_RUN_DIED",
      message: "Its process is gone. Nothing that it had finished is lost.",
      next,
    };
  }
  const refusal = control.last?.command === "run" || control.last?.command === "call"
    ? control.last.refusal
    : null;
  // A command that was merely mistyped says nothing about the task.
  const isMoot = refusal?.code === "OAH_USAGE" || refusal?.code === "OAH_NOTHING_ASKED";
  return step.kind === "stop" || step.kind === "ready" || isMoot ? null : refusal && { next, ...refusal };
}

function outlook(
  task: Task,
  step: Step,
  running: boolean,
): { state: string; doing: string; next: string | null } {
  const { name, control, ending } = task.state;
  if (step.kind === "ended") return { state: ending!.how, doing: "", next: null };
  const { doing, holder } = control;
  // A run that holds the task at a stop is asking in its terminal.
  if (running && (step.kind !== "stop" || (doing && holder?.command !== "run"))) {
    const text = doing
      ? `${doing.text} (${duration(Date.now() - doing.since)} so far)`
      // What is open or ready while a process holds the task is that process's present work.
      : step.kind === "recover" || step.kind === "ready" || step.kind === "stop"
      ? holder?.command === "land" ? DOING.ready : "at work"
      : DOING[step.kind];
    return { state: "running", doing: text, next: `oah watch ${name}` };
  }
  if (step.kind === "prepare" && task.state.prepared) {
    return {
      state: "paused",
      doing: `make the worktree again. ${whyMissing(task.state)}`,
      next: `oah resume ${name}`,
    };
  }
  const trouble = running ? null : mishap(task.state, step);
  if (trouble && step.kind !== "ready") {
    const state = {
      OAH_RUN_DIED: "died",
      OAH_CANCELLED: "cancelled",
      OAH_INTERRUPTED: "cancelled",
    }[trouble.code as string] ?? "stopped";
    return {
      state,
      doing: `${trouble.code}: ${trouble.message}`,
      next: trouble.next ?? `oah resume ${name}`,
    };
  }
  if (step.kind === "ready") return { state: "ready", doing: DOING.ready, next: `oah land ${name}` };
  if (step.kind !== "stop") return { state: "paused", doing: DOING[step.kind], next: `oah resume ${name}` };
  const { stop } = step;
  const [recommended] = stop.choices;
  const next = recommended ? answerCommand(name, recommended) : stop.next ?? `oah resume ${name}`;
  return { state: "needs you", doing: `${stop.code}: ${stop.message}`, next };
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
export function statusFrom(task: Task, facts: Facts | BareFacts, step: Step, running = false) {
  const { state } = task;
  return {
    task: state.name,
    title: state.accepted?.title ?? state.request?.slice(0, 80) ?? null,
    branch: facts.snapshot?.branch ?? state.branch,
    worktree: state.worktree,
    target: targetName(state.target),
    base: state.base,
    head: facts.snapshot?.head ?? (state.ending?.how === "landed" ? state.ending.head : null),
    step: step.kind,
    ...outlook(task, step, running),
    lease: state.lease && leaseData(state.lease),
    stage: state.openCall?.stage ?? null,
    design: state.design && designData(state.design),
    team: teamData(state, running),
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
): Promise<{ facts: Facts | BareFacts; step: Step; status: TaskStatus }> {
  const seen = await checked(() => observe(task));
  const facts = seen.value ?? { state: task.state, snapshot: null };
  let step: Step = seen.problem ? { kind: "stop", stop: { ...seen.problem, choices: [] } } : nextStep(facts);
  if (step.kind === "stop" && running && task.state.control.doing) {
    // `oah answer` would find the task busy.
    const next = `Answer in the terminal that runs it, or: oah cancel ${task.name}`;
    step = { kind: "stop", stop: { ...step.stop, choices: [], next } };
  }
  return { facts, step, status: statusFrom(task, facts, step, running) };
}
