// A launcher shows workers; it never runs one. Its pane runs `oah watch TASK --step ID`, which only reads a log.
import { shortened } from "../../platform/section.ts";
import { messageOf, refuse } from "../../platform/errors.ts";
import { oneAtATime } from "../../platform/one_at_a_time.ts";
import { findProgram, type Lookup, ownCommand } from "../../platform/programs.ts";
import type { Task } from "../../task/task.ts";
import type { Launcher } from "./state.ts";

interface Panes extends AsyncDisposable {
  /** Returns at once. A pane that does not open costs a notice, and nothing else. */
  show(step: string): void;
}

/** On Linux, `orca` is GNOME's screen reader, which would start to speak. */
const programOf = (launcher: Launcher, { platform, env }: Lookup): string =>
  launcher !== "orca" ? launcher : env.ORCA_CLI_COMMAND || (platform === "linux" ? "orca-ide" : "orca");

export function findLauncher(launcher: Launcher, lookup: Lookup): string {
  const name = programOf(launcher, lookup);
  return findProgram(name, lookup) ??
    refuse("OAH_LAUNCHER_MISSING", `--launcher ${launcher} needs ${name}, which was not found.`);
}

export async function panesFor(task: Task): Promise<Panes> {
  const { session, state: { team } } = task;
  const { launcher } = team!;
  if (launcher === "process") return { show() {}, [Symbol.asyncDispose]: () => Promise.resolve() };
  const { orcaPanes, tmuxPanes } = await import("./panes.ts");
  const turn = oneAtATime();
  let open: ((step: string) => Promise<void>) | undefined;
  let isBroken = false;
  const show = async (step: string) => {
    if (isBroken || session.signal.aborted) return;
    try {
      const host = { task, program: findLauncher(launcher, session), oah: ownCommand(session) ?? "oah" };
      await (open ??= (launcher === "tmux" ? tmuxPanes : orcaPanes)(host))(step);
    } catch (error) {
      isBroken = true;
      if (session.signal.aborted) return;
      const why = shortened(messageOf(error), 300);
      task.notice(
        "OAH_LAUNCHER_FAILED",
        `${launcher} showed no pane (${why}). The steps ran all the same: oah watch ${task.name} --step ${step}`,
      );
    }
  };
  return {
    show: (step) => void turn(() => show(step)).catch(() => {}),
    [Symbol.asyncDispose]: () => turn(() => Promise.resolve()),
  };
}
