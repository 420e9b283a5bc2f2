// Which of a team's steps may run, and what a step that cannot go on asks of the user. Pure.
import { type Choice, type Stop, stopAt } from "../../loop/stop.ts";
import type { Config } from "../../platform/config.ts";
import { capped, count } from "../../platform/text.ts";
import { coveredBy, overlap, showScope, widen } from "../../task/scope.ts";
import type { TaskState } from "../../task/state.ts";
import { laneOf, type StepState, type TeamState } from "./state.ts";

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

const RETRY: Choice = { name: "retry", does: "try each failed step again, on its work so far" };
const TELL: Choice = { name: "fix", does: "tell the step's worker what to do", needs: "what to do" };
const SKIP: Choice = { name: "dismiss", does: "go on without the step; its worktree stays", needs: "why" };
const UNDO: Choice = { name: "undo", does: "put them back, and take the rest of the step" };

function snagStop(state: TaskState, step: StepState): Stop {
  const { kind, details } = step.snag!;
  const { worktree } = state.lanes!.byId.get(laneOf(step))!.own;
  const about = { details: [...capped(details, 16), `Its work is in ${worktree}`], step: step.id };
  const stop = (code: Stop["code"], what: string, ...choices: Choice[]) =>
    stopAt({ ...about, code, message: `Step ${step.id} ${what}` }, ...choices, TELL, SKIP);
  switch (kind) {
    case "failed":
      return stop("OAH_STEP_FAILED", `failed ${details.length} times:`, RETRY);
    case "setup":
      return stop("OAH_STEP_FAILED", "could not be set up:", RETRY);
    case "submodule":
      return stop(
        "OAH_STEP_FAILED",
        "changed files in a submodule, which a team cannot bring together:",
        RETRY,
      );
    case "protected":
      return stop("OAH_STEP_SCOPE_EXCEEDED", "changed files that are oah's own:", UNDO);
    case "strays":
      return stop(
        "OAH_STEP_SCOPE_EXCEEDED",
        `changed ${count(details.length, "file")} outside its scope (${
          showScope(scopeOf(step, state.scope))
        }):`,
        { name: "widen", does: "add them to the scope" },
        UNDO,
      );
    case "conflict":
      return stop("OAH_STEP_CONFLICT", "conflicts with work that is already in, and the corrections left:", {
        name: "retry",
        does: "take what you resolved there and staged with git add; the rest is corrected again",
      });
  }
}

/** A team's way to `implemented`. The user is asked only once no other step can move. */
export function whileTeamWorks(state: TaskState): { kind: "run-steps" } | Stop | null {
  const { team, implemented } = state;
  if (!team || implemented || team.isDone || team.steps.length === 0) return null;
  const snagged = team.steps.find(({ snag }) => snag);
  return snagged && startable(team, []).length === 0 ? snagStop(state, snagged) : { kind: "run-steps" };
}
