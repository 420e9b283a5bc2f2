import { findEngine } from "../../engines/engine.ts";
import { oah } from "../../platform/advice.ts";
import { type Config, parseConfig } from "../../platform/config.ts";
import { refuse } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { CONFIG_FILE, ledgerFile, packetFile } from "../../platform/paths.ts";
import type { Session } from "../../platform/repository.ts";
import { readRuleFile } from "../../platform/site.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { Task } from "../../task/task.ts";
import { findLauncher } from "./launcher.ts";
import type { TeamFlags } from "./mode.ts";
import { teamEngines } from "./next.ts";
import type { Launcher } from "./state.ts";

const MAX_SIZE = 64;

type StartFlags = TeamFlags & { here?: boolean; optimize?: string };

function teamed(session: Session, settings: Config | null, size: number, launcher: Launcher): TaskEvent {
  if (size > MAX_SIZE) refuse("OAH_USAGE", `--team takes at most ${MAX_SIZE} workers.`);
  if (settings) {
    for (const name of teamEngines(settings)) findEngine(settings, name, { ...session, cwd: session.root });
  }
  if (launcher !== "process") findLauncher(launcher, session);
  return { type: "teamed", size, launcher };
}

/** The size of a new team, or a refusal of flags that cannot go together. */
function sizeFrom({ team, here, optimize }: StartFlags): number {
  if (team === undefined) refuse("OAH_USAGE", "--launcher shows a team's workers, so it needs --team N.");
  if (here) refuse("OAH_USAGE", "A team works in worktrees of its own, so --team cannot go with --here.");
  if (optimize !== undefined) {
    refuse("OAH_USAGE", "Experiments run one at a time, so --team cannot go with --optimize.");
  }
  return team;
}

/** For `oah run` and `oah design`. What is missing is refused here, before the planner is paid. */
export function teamMode(session: Session, flags: StartFlags): TaskEvent {
  const size = sizeFrom(flags);
  // A checkout at a commit from before `oah init` has none. The task then takes its base's, which is not known yet.
  const config = readRuleFile(session.git, CONFIG_FILE);
  return teamed(session, config === null ? null : parseConfig(config), size, flags.launcher ?? "process");
}

/** A design that is not yet accepted can get a team. It is then planned again, in steps. */
function sizeForDesign({ name, state }: Task, flags: TeamFlags): number {
  const { design, accepted, own, adjustments, draft, worktree } = state;
  if (!design || accepted) refuse("OAH_USAGE", `${name} was not started with --team, so it has no steps.`);
  const size = sizeFrom({ ...flags, here: !own, ...adjustments.gatesOnlyGuard && { optimize: "" } });
  const isEdited = (path: string, drafted: string) =>
    (readText(`${worktree}/${path}`) ?? drafted) !== drafted;
  if (
    draft?.written && (isEdited(packetFile(name), draft.packet) || isEdited(ledgerFile(name), draft.ledger))
  ) {
    refuse("OAH_USAGE", `A team needs a new plan, which would replace your edits to that of ${name}.`, {
      next: oah`answer ${name} yes`.after("Undo the edits first, or build it without a team:"),
    });
  }
  return size;
}

/** For a task that is open. */
export function changeTeam(task: Task, flags: TeamFlags): void {
  const { team } = task.state;
  const size = team ? flags.team ?? team.size : sizeForDesign(task, flags);
  task.record(teamed(task.session, task.settings, size, flags.launcher ?? team?.launcher ?? "process"));
}
