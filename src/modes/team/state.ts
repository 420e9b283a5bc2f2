import { linesOf, unique } from "../../platform/text.ts";
import { readReply } from "../../task/reply.ts";
import type { Recorded } from "../../platform/store.ts";
import type { CallEnd, CallStart, Failure, PlanStep, TaskEvent } from "../../task/events.ts";
import type { TaskState } from "../../task/state.ts";

export const LAUNCHERS = ["process", "tmux", "orca"] as const;
export type Launcher = typeof LAUNCHERS[number];

/** Why a step cannot go on without the user. */
export interface Blockage {
  kind: "failed" | "setup" | "strays" | "protected" | "conflict" | "blocked" | "submodule";
  details: string[];
}

/** Where a merge stopped: the files, and the tree as git left it. */
interface Conflict {
  paths: string[];
  tree: string;
}

export type TeamEvent =
  | { type: "teamed"; size: number; launcher: Launcher }
  | { type: "step-started"; step: string; start: string }
  | { type: "step-snagged"; step: string; snag: Blockage }
  /** The user's answer to a snag. With `text`, the worker is called again. */
  | { type: "step-freed"; step: string; text?: string; widened?: string[] }
  | { type: "step-skipped"; step: string; reason: string }
  /** `work` is a commit of the step's changes, and `onto` one of the task's files, which have moved under them. */
  | { type: "step-merging"; step: string; work: string; onto: string }
  | { type: "step-merged"; step: string; conflict: Conflict | null }
  | { type: "step-resolved"; step: string }
  /** `tree` is the step's own, and `reply` what its worker said or found. */
  | { type: "step-joined"; step: string; tree: string; paths: string[]; reply: string }
  /** The task's worktree holds this tree, with all steps that have joined. */
  | { type: "steps-held"; tree: string }
  | { type: "team-done" };

/** How often a step's worker is called before its failure goes to the user. */
const ATTEMPTS = 2;
/** The other failures say nothing about the step: the engine was out of reach, or oah was stopped. */
const STEPS_OWN: Failure["kind"][] = ["crash", "timeout", "answer"];

export interface StepState extends PlanStep {
  /** The commit that its changes are on top of. Null until it starts. */
  start: string | null;
  built: boolean;
  /** Why its last calls failed. */
  failures: string[];
  /** What the user has said to its worker. */
  told: string[];
  /** `conflict` is undefined until git has merged. */
  merge: { work: string; onto: string; conflict?: Conflict; corrections: number } | null;
  snag: Blockage | null;
  end:
    | { how: "joined"; tree: string; paths: string[]; reply: string }
    | { how: "skipped"; reason: string }
    | null;
}

export interface TeamState {
  size: number;
  launcher: Launcher;
  steps: StepState[];
  /** Every step has joined or was skipped. */
  isDone: boolean;
  /** The task's files after the last join, until they are committed, and whether they went with its worktree. */
  held: { tree: string; isLost: boolean } | null;
}

export const laneOf = ({ id }: Pick<PlanStep, "id">): string => `step-${id.toLowerCase()}`;

const waiting = (step: PlanStep): StepState => ({
  ...step,
  start: null,
  built: false,
  failures: [],
  told: [],
  merge: null,
  snag: null,
  end: null,
});

function noteCall(
  state: TaskState,
  step: StepState,
  { purpose, route }: CallStart,
  { failure, reply }: CallEnd,
): void {
  if (failure) {
    if (STEPS_OWN.includes(failure.kind) && step.failures.push(failure.message) >= ATTEMPTS) {
      step.snag = { kind: "failed", details: step.failures };
    }
    return;
  }
  step.failures = [];
  const { blocked } = readReply(reply);
  if (blocked && step.scope.length > 0) {
    step.snag = { kind: "blocked", details: linesOf(blocked) };
    return;
  }
  if (step.merge && purpose.kind === "resolve") {
    state.resolved = unique([...state.resolved, ...step.merge.conflict?.paths ?? []]);
  }
  if (step.merge && purpose.kind === "resolve") step.merge.corrections++;
  else step.built = true;
  if (purpose.kind === "build") state.routes.built = route?.tier ?? state.routes.built;
}

function updateStep(state: TaskState, step: StepState, event: Extract<TeamEvent, { step: string }>): void {
  switch (event.type) {
    case "step-started":
      Object.assign(step, { start: event.start, built: false, merge: null });
      state.started = true;
      break;
    case "step-snagged":
      step.snag = event.snag;
      break;
    case "step-freed":
      Object.assign(step, { snag: null, failures: [], scope: [...step.scope, ...event.widened ?? []] });
      if (step.merge) step.merge.corrections = 0;
      else if (event.text) step.built = false;
      if (event.text) step.told.push(event.text);
      if (event.text) state.said.push(`[To step ${step.id}] ${event.text}`);
      break;
    case "step-skipped":
      Object.assign(step, { snag: null, end: { how: "skipped", reason: event.reason } });
      break;
    case "step-merging":
      step.merge = { work: event.work, onto: event.onto, corrections: 0 };
      break;
    case "step-merged":
      step.start = step.merge!.onto;
      step.merge = event.conflict && { ...step.merge!, conflict: event.conflict };
      break;
    case "step-resolved":
      step.merge = null;
      break;
    case "step-joined":
      step.end = { how: "joined", tree: event.tree, paths: event.paths, reply: event.reply };
      state.record.remarks.push(...state.lanes!.byId.get(laneOf(step))!.own.record.remarks);
      break;
  }
}

export function updateTeam(state: TaskState, event: Recorded<TaskEvent>): void {
  if (event.type === "teamed") {
    state.adjustments.alwaysBuilds = true;
    state.team = {
      steps: [],
      isDone: false,
      held: null,
      ...state.team,
      size: event.size,
      launcher: event.launcher,
    };
    // Every worker relies on the plan, and none of them sees the whole.
    state.adjustments.raisesPlanTier = true;
  }
  const { team } = state;
  if (!team) return;
  const planned = event.type === "revised" ? event.revision.steps : event.type === "drafted" && event.steps;
  if (planned && !state.started) team.steps = planned.map(waiting);
  else if (event.type === "revised") {
    for (const step of team.steps) if (step.snag?.kind === "blocked") step.snag = null;
  } else if (event.type === "steps-held") team.held = { tree: event.tree, isLost: false };
  else if (event.type === "committed") team.held = null;
  else if (event.type === "worktree-lost" && team.held) {
    state.implemented = false;
    Object.assign(team, { isDone: false, held: { ...team.held, isLost: true } });
  } else if (event.type === "team-done") state.implemented = team.isDone = true;
  else if (event.type === "in-lane" && event.event.type === "call-finished") {
    const step = team.steps.find((step) => laneOf(step) === event.lane);
    if (step) noteCall(state, step, state.lanes!.byId.get(event.lane)!.own.openCall!, event.event.end);
  } else if (event.type.startsWith("step-")) {
    const about = event as Extract<TeamEvent, { step: string }>;
    updateStep(state, team.steps.find(({ id }) => id === about.step)!, about);
  }
}
