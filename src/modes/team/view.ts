import type { Config } from "../../platform/config.ts";
import { count, duration, linesOf, oneLine } from "../../platform/text.ts";
import { showScope } from "../../task/scope.ts";
import type { TaskState } from "../../task/state.ts";
import { engineOf, onlyReads, scopeOf, waitsFor } from "./next.ts";
import { laneOf, type StepState, type TeamState } from "./state.ts";

/** For the confirmation. `scope` is the packet's. */
export function plannedLines({ team }: TaskState, settings: Config, scope: string[]): string[] {
  if (!team || team.steps.length === 0) return [];
  const lines = team.steps.flatMap((step) => {
    const paths = scopeOf(step, scope);
    const where = onlyReads(step)
      ? "only reads"
      : paths.length > 0
      ? showScope(paths)
      : "left out, since the scope has none of its paths";
    const after = step.after.length > 0 ? `; after ${step.after.join(", ")}` : "";
    return [
      `${step.id} (${engineOf(step, team, settings)}): ${where}${after}`,
      ...linesOf(step.instructions).filter((line) => line.trim()).map((line) => `    ${line}`),
    ];
  });
  return [`${count(team.steps.length, "step")}, up to ${team.size} at a time`, ...lines];
}

const BLOCKAGES = {
  failed: "its worker failed",
  blocked: "its worker cannot go on",
  setup: "its set-up failed",
  strays: "it left its scope",
  protected: "it changed oah's own files",
  conflict: "a conflict is left",
  submodule: "it changed a submodule",
};

/** As when a teammate has finished the task. */
const OVERTAKEN = { state: "skipped", note: "the task was built without it" };

function standing(step: StepState, team: TeamState, lane: TaskState | undefined, running: boolean) {
  const { end, snag } = step;
  if (end?.how === "skipped") return { state: "skipped", note: oneLine(end.reason) };
  if (end) return { state: "done", note: onlyReads(step) ? "only read" : count(end.paths.length, "file") };
  if (snag) return { state: "needs you", note: BLOCKAGES[snag.kind] };
  const awaited = waitsFor(step, team);
  if (!lane) return { state: "waiting", note: awaited.length > 0 ? `for ${awaited.join(", ")}` : "" };
  if (!running) return { state: "paused", note: "" };
  const { openCall, openCommand, outage } = lane;
  const doing = openCommand
    ? "set-up"
    : step.merge
    ? "merging"
    : outage
    ? `waiting for ${outage.engine}`
    : "";
  const time = openCall && `${duration(Date.now() - openCall.startedAt)} so far`;
  return { state: "running", note: [doing, time].filter(Boolean).join(", ") };
}

/** For `--json` and the report. */
export function teamData({ team, lanes, scope, control, implemented }: TaskState, isRunning: boolean) {
  if (!team) return undefined;
  const running = isRunning && control.holder?.command === "run";
  const steps = team.steps.map((step) => {
    const lane = lanes?.byId.get(laneOf(step))?.own;
    const { id, instructions, after, end } = step;
    return {
      id,
      instructions,
      after,
      scope: scope.length > 0 ? scopeOf(step, scope) : step.scope,
      ...implemented && !end ? OVERTAKEN : standing(step, team, lane, running),
      engines: [
        ...new Set([
          ...lane?.authors ?? [],
          ...[lane?.openCall ?? lane?.lastCall ?? []].flat().map(({ engine }) => engine),
        ]),
      ],
      worktree: lane && end?.how !== "joined" ? lane.worktree : null,
      files: end?.how === "joined" ? end.paths : [],
      spend: lane?.spend ?? null,
      ms: lane?.workedMs ?? 0,
    };
  });
  return { size: team.size, launcher: team.launcher, steps };
}

/** A line for each step. */
export function laneLines(state: TaskState, running = false): string[] {
  const steps = state.accepted ? teamData(state, running)?.steps ?? [] : [];
  const width = Math.max(0, ...steps.map((step) => step.state.length));
  return steps.map(({ id, state, note, engines, ms }) => {
    const time = state === "done" ? duration(ms) : "";
    const remarks = [engines.join(" and "), note, time].filter(Boolean).join(", ");
    return `${state.padEnd(width)}  ${id}${remarks && ` (${remarks})`}`;
  });
}
