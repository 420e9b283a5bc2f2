import { findEngine } from "../../engines/engine.ts";
import { type Config, parseConfig } from "../../platform/config.ts";
import { refuse } from "../../platform/errors.ts";
import { CONFIG_FILE } from "../../platform/paths.ts";
import type { Session } from "../../platform/repository.ts";
import { readRuleFile } from "../../platform/site.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { Task } from "../../task/task.ts";
import { findLauncher } from "./launcher.ts";
import type { TeamFlags } from "./mode.ts";
import { teamEngines } from "./next.ts";
import type { Launcher } from "./state.ts";

const MAX_SIZE = 64;

function teamed(session: Session, settings: Config | null, size: number, launcher: Launcher): TaskEvent {
  if (size > MAX_SIZE) refuse("OAH_USAGE", `--team takes at most ${MAX_SIZE} workers.`);
  if (settings) {
    for (const name of teamEngines(settings)) findEngine(settings, name, { ...session, cwd: session.root });
  }
  if (launcher !== "process") findLauncher(launcher, session);
  return { type: "teamed", size, launcher };
}

/** For `oah run`. What is missing is refused here, before the planner is paid. */
export function teamMode(
  session: Session,
  flags: TeamFlags & { here?: boolean; optimize?: string },
): TaskEvent {
  const { team, launcher = "process" } = flags;
  if (team === undefined) refuse("OAH_USAGE", "--launcher shows a team's workers, so it needs --team N.");
  if (flags.here) {
    refuse("OAH_USAGE", "A team works in worktrees of its own, so --team cannot go with --here.");
  }
  if (flags.optimize !== undefined) {
    refuse("OAH_USAGE", "Experiments run one at a time, so --team cannot go with --optimize.");
  }
  // A checkout at a commit from before `oah init` has none. The task then takes its base's, which is not known yet.
  const config = readRuleFile(session.git, CONFIG_FILE);
  return teamed(session, config === null ? null : parseConfig(config), team, launcher);
}

/** For `oah resume`. */
export function changeTeam(task: Task, flags: TeamFlags): void {
  const { team } = task.state;
  if (!team) refuse("OAH_USAGE", `${task.name} was not started with --team, so it has no steps.`);
  task.record(teamed(task.session, task.settings, flags.team ?? team.size, flags.launcher ?? team.launcher));
}
