// Which of a team's steps may run, and what a step that cannot go on asks of the user.
import type { Facts } from "../../loop/facts.ts";
import { type Due, paidStep } from "../../loop/step.ts";
import { type Choice, recording, REVISE, type Stop } from "../../loop/stop.ts";
import type { Config } from "../../platform/config.ts";
import { capped, count } from "../../platform/text.ts";
import { coveredBy, overlap, showScope, widen } from "../../task/scope.ts";
import type { TaskState } from "../../task/state.ts";
import { laneOf, type StepState, type TeamEvent, type TeamState } from "./state.ts";

export const teamEngines = ({ team, stages }: Config): string[] =>
  team.engines.length > 0 ? team.engines : [stages.initial];

/** The planner's choice while the settings still offer it; otherwise the engines take turns. */
export function engineOf(step: StepState, { steps }: TeamState, settings: Config): string {
  const engines = teamEngines(settings);
  const turn = steps.findIndex(({ id }) => id === step.id) % engines.length;
  return step.engine !== null && engines.includes(step.engine) ? step.engine : engines[turn]!;
}

export const onlyReads = ({ scope }: StepState): boolean => scope.length === 0;

/** What a step may change. The user may have narrowed the task's scope since it was planned. */
export function scopeOf({ scope }: StepState, outer: string[]): string[] {
  return widen(scope.filter(coveredBy(outer)), outer.filter(coveredBy(scope)));
}

export const waitsFor = ({ after }: StepState, { steps }: TeamState): string[] =>
  after.filter((id) => !steps.find((step) => step.id === id)!.end);

/**
 * The steps to start beside those that are `running`, without those that are `resting`. One that has begun goes first.
 * A step at a snag holds no path, so that it delays only the steps that need its work.
 */
export function startable(team: TeamState, running: string[], resting: string[] = []): StepState[] {
  const busy = team.steps.filter(({ id }) => running.includes(id));
  const due = team.steps.filter((step) =>
    !step.end && !step.snag && !running.includes(step.id) && !resting.includes(step.id) &&
    waitsFor(step, team).length === 0
  ).sort((a, b) => Number(a.start === null) - Number(b.start === null));
  for (const step of due) {
    const isFree = busy.every(({ scope }) => overlap(step.scope, scope).length === 0);
    if (isFree && busy.length < team.size) busy.push(step);
  }
  return busy.slice(running.length);
}

const RUN_STEPS = paidStep(
  "run-steps",
  "run the team's steps",
  async (task, facts) => await (await import("./coordinator.ts")).runSteps(task, facts),
);

const freed = ({ id }: StepState, more: { text?: string; widened?: string[] } = {}): TeamEvent => (
  { type: "step-freed", step: id, ...more }
);

const hasFailed = ({ snag }: StepState): boolean => snag?.kind === "failed" || snag?.kind === "setup";

function choicesAt({ team, scope }: TaskState, step: StepState) {
  const paths = step.snag!.details;
  // One cause, such as a registry that was down, may have failed many.
  const again = hasFailed(step) ? team!.steps.filter(hasFailed) : [step];
  return {
    retry: (does = "try each failed step again, on its work so far"): Choice => (
      { name: "retry", does, effect: (task) => task.record(...again.map((each) => freed(each))) }
    ),
    undo: {
      name: "undo",
      does: "put them back, and take the rest of the step",
      async effect(task) {
        await (await import("./worktrees.ts")).undoInStep(task, step, paths);
        task.record(freed(step));
      },
    } satisfies Choice,
    widen: {
      name: "widen",
      does: "add them to the scope",
      async effect(task, _, { packet }) {
        // A step's lease lies inside the task's.
        if (!paths.every(coveredBy(scope))) {
          await (await import("../../loop/accept.ts")).rescope(task, packet.value!, widen(scope, paths));
        }
        task.record(freed(step, { widened: paths }));
      },
    } satisfies Choice,
    always: [{
      name: "fix",
      does: "tell the step's worker what to do",
      needs: "what to do",
      effect: recording((text) => freed(step, { text })),
    }, {
      name: "dismiss",
      does: "go on without the step; its worktree stays",
      needs: "why",
      effect: recording((reason) => ({ type: "step-skipped", step: step.id, reason })),
    }],
  };
}

function blockedStop(state: TaskState, step: StepState): Stop {
  const { kind, details } = step.snag!;
  const { worktree } = state.lanes!.byId.get(laneOf(step))!.own;
  const { retry, undo, widen, always } = choicesAt(state, step);
  const stop = (code: Stop["code"], what: string, ...choices: Choice[]): Stop => ({
    code,
    message: `Step ${step.id} ${what}`,
    details: [...capped(details, 16), `Its work is in ${worktree}`],
    about: { step: step.id },
    choices: [...choices, ...always],
  });
  switch (kind) {
    case "failed":
      return stop("OAH_STEP_FAILED", `failed ${details.length} times:`, retry());
    case "blocked":
      return {
        ...stop("OAH_WORKER_BLOCKED", "cannot go on, its worker says:", REVISE, retry("ask it again")),
        details,
      };
    case "setup":
      return stop("OAH_STEP_FAILED", "could not be set up:", retry());
    case "submodule":
      return stop(
        "OAH_STEP_FAILED",
        "changed files in a submodule, which a team cannot bring together:",
        retry(),
      );
    case "protected":
      return stop("OAH_STEP_SCOPE_EXCEEDED", "changed files that are oah's own:", undo);
    case "strays":
      return stop(
        "OAH_STEP_SCOPE_EXCEEDED",
        `changed ${count(details.length, "file")} outside its scope (${
          showScope(scopeOf(step, state.scope))
        }):`,
        widen,
        undo,
      );
    case "conflict":
      return stop(
        "OAH_STEP_CONFLICT",
        "conflicts with work that is already in, and the corrections left:",
        retry("take what you resolved there and staged with git add; the rest is corrected again"),
      );
  }
}

/** A team's way to `implemented`. The user is asked only once no other step can move. */
export function whileTeamWorks({ state }: Facts): Due {
  const { team, implemented } = state;
  if (!team || implemented || team.isDone || team.steps.length === 0) return null;
  const blocked = team.steps.find(({ snag }) => snag);
  return blocked && startable(team, []).length === 0 ? blockedStop(state, blocked) : RUN_STEPS;
}
