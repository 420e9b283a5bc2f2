// Running `[worktree] setup`.
import { advise, oah } from "../platform/advice.ts";
import type { Env, Progress } from "../platform/context.ts";
import { insist, type Refusal } from "../platform/errors.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import { bothOutputs, captureProgram } from "../platform/process.ts";
import { findShell } from "../platform/programs.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { duration, lastLines } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { runCheckoutHookIfDue } from "./checkout_hook.ts";
import { beginCommand, endSetup, undoSetup } from "./commands.ts";
import { followCopies, sparingCopies } from "./copies.ts";
import { worktreeEnv } from "./environment.ts";
import { withNet } from "./net/net.ts";
import { type GitRun, readTrace } from "./net/trace.ts";
import { forSetUp } from "./python_layer.ts";
import { surroundWorktree } from "./surroundings.ts";
import { BUILT_IN_ENGINES } from "../platform/config.ts";
import { isPackageFile } from "../task/lock_files.ts";
import { clearLeftovers } from "./leftovers.ts";

const SETUP_TIMEOUT_MS = 30 * 60_000;

/** For a set-up in another place than the task's worktree. Only its start is shown. */
export const reportingIn = ({ session }: Task, place: string) => (progress: Progress): void => {
  if (progress.kind === "doing") session.report({ ...progress, text: `${progress.text}, in ${place}` });
};

/** Runs `[worktree] setup` in a folder, up to the first command that fails. Returns the refusal for that. */
export async function runSetup(
  task: Task,
  folder: string,
  usual: Env,
  report = task.session.report,
  commands = task.settings.worktree.setup,
  onGit?: (runs: GitRun[]) => void,
): Promise<Refusal | null> {
  const { session, state } = task;
  if (commands.length === 0) return null;
  const env = await forSetUp(session, folder, usual);
  for (const command of commands) {
    report({ kind: "doing", text: `setup: ${command}` });
    const argv = [findShell(session), "-c", command];
    const result = await withNet(
      task,
      { kind: "setup", label: "the set-up", folder },
      async (traced) => {
        const program = { argv, cwd: folder, env: { ...env, ...traced }, totalMs: SETUP_TIMEOUT_MS };
        const result = await captureProgram(session, program);
        onGit?.(await readTrace(traced.GIT_TRACE2_EVENT!));
        return result;
      },
    );
    report({ kind: "did", ok: result.ok, text: `setup: ${command} (${duration(result.ms)})` });
    if (result.ok) continue;
    const how = result.ended === "timeout" ? "timed out" : `exited with ${result.code}`;
    return {
      code: "OAH_SETUP_FAILED",
      message: `The set-up command \`${command}\` ${how} in ${folder}.`,
      details: lastLines(bothOutputs(result), 12),
      next: advise(
        oah`resume ${task.name}`.after(
          `Correct the cause, or [worktree] setup in ${state.checkout}/${CONFIG_FILE}, then:`,
        ),
        state.started && oah`fix ${task.name} "what broke the set-up"`.noting("to have a worker correct it"),
      ),
    };
  }
  return null;
}

/**
 * A command engine cannot be made read-only, so a change beside its plan may be the engine's. Such a set-up is taken
 * back, to be run again alone. Returns whether it was.
 */
async function takeBackIfMixed(task: Task, before: Snapshot, copied: string[]): Promise<boolean> {
  const { openCall, lastCall } = task.state;
  const planner = openCall ?? lastCall;
  if (!planner || BUILT_IN_ENGINES.includes(planner.engine)) return false;
  const { after, created } = await task.snapshotAfter(before);
  const changed = await task.git.pathsBetween(before.tree, after.tree);
  const strange = created.filter((path) => !isPackageFile(path) && !copied.includes(path));
  if (strange.length === 0 && changed.every(isPackageFile)) return false;
  clearLeftovers(task, strange);
  await undoSetup(task, before);
  return true;
}

/**
 * Gives the rest of the work, which leaves the worktree where it is. A planner may read there meanwhile.
 * `borrow` may bring the results of the first commands from elsewhere, and says of how many.
 */
export async function beginSetUp(
  task: Task,
  before: Snapshot,
  isBesidePlanner = false,
): Promise<(task: Task, borrow?: () => Promise<number>) => Promise<void>> {
  // Before the task has started, its planner may be at work in the folder.
  await surroundWorktree(task, before.tree, !task.state.started);
  if (isBesidePlanner) task.record({ type: "set-up-started", before });
  else beginCommand(task, "setup", before);
  const startedAt = Date.now();
  const copied = await followCopies(task);
  return async (task, borrow) => {
    const { setup } = task.settings.worktree;
    const done = await borrow?.() ?? 0;
    for (const command of setup.slice(0, done)) {
      task.session.report({ kind: "did", ok: true, text: `setup: ${command} (as in the clean room)` });
    }
    const run = () => runSetup(task, task.state.worktree, worktreeEnv(task), undefined, setup.slice(done));
    const failure = await sparingCopies(task, run);
    if (!failure) await runCheckoutHookIfDue(task);
    if (isBesidePlanner && await takeBackIfMixed(task, before, copied)) return;
    await endSetup(task, before, { copied, ms: Date.now() - startedAt, ok: !failure });
    insist(failure);
  };
}

export async function setUpWorktree(task: Task, before: Snapshot): Promise<void> {
  await (await beginSetUp(task, before))(task);
}
