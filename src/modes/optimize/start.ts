import { resolve } from "pathe";
import { oah } from "../../platform/advice.ts";
import { refuse } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import { parseScope } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import type { OptimizeFlags } from "./mode.ts";
import type { Aim } from "./state.ts";

/** With fewer than 3 runs of each side, even a second look cannot tell a gain from luck. */
const REPEATS = { least: 3, usual: 5, most: 30 };
const USUAL_TRIES = 20;

export function aimFrom(flags: OptimizeFlags & { here?: boolean }, cwd: string): Aim {
  const { optimize, minimize, maximize, repeats = REPEATS.usual, tries = USUAL_TRIES } = flags;
  const next = oah`run --optimize "COMMAND" --minimize`;
  if (optimize === undefined) {
    const stray = (["minimize", "maximize", "direction", "protect", "repeats", "tries"] as const)
      .find((name) => flags[name] !== undefined);
    refuse("OAH_USAGE", `--${stray} goes with --optimize.`, { next });
  }
  if (!optimize.trim()) refuse("OAH_USAGE", "--optimize needs the command that measures.", { next });
  if (!minimize === !maximize) {
    refuse("OAH_USAGE", "--optimize needs one of --minimize and --maximize.", { next });
  }
  if (flags.here) {
    refuse("OAH_USAGE", "--optimize undoes attempts, so it cannot work --here in your checkout.");
  }
  if (repeats < REPEATS.least || repeats > REPEATS.most) {
    refuse("OAH_USAGE", `--repeats must be from ${REPEATS.least} to ${REPEATS.most}.`);
  }
  const direction = flags.direction === undefined ? null : resolve(cwd, flags.direction);
  if (direction) requireText(direction);
  const protect = parseScope(flags.protect ?? [], "--protect ");
  return {
    command: optimize.trim(),
    better: minimize ? "lower" : "higher",
    repeats,
    tries,
    direction,
    protect,
  };
}

/** What is asked where the user gave no words of their own. */
export const requestFor = ({ better, command }: Aim): string =>
  `${better === "lower" ? "Minimize" : "Maximize"} what \`${command}\` measures, with the same behaviour.`;

/** A total that is already reached ends the experiments, and the best files go on to the review. */
export function setTries(task: Task, tries: number): void {
  if (!task.state.experiments) {
    refuse("OAH_USAGE", `--tries is for an --optimize task, which ${task.name} is not.`);
  }
  task.record({ type: "tries-set", tries });
}
