// A step whose paths have changed under it is merged in its own worktree, so that a conflict holds up no other step.
import { oah } from "../../platform/advice.ts";
import { refuse } from "../../platform/errors.ts";
import { updateSubmodules } from "../../platform/submodules.ts";
import { among, capped, lastLines } from "../../platform/text.ts";
import { contentOf } from "../../task/content.ts";
import type { Lane } from "../../task/lane.ts";
import { reportUndone } from "../../worktree/commands.ts";
import { worktreeEnv } from "../../worktree/environment.ts";
import { clearTheWay } from "../../worktree/overwrite.ts";
import { holdAside } from "../../worktree/set_aside.ts";
import type { StepState } from "./state.ts";

/** The markers show the common version too, and no resolution from another day is replayed unseen. */
const PICK = ["-c", "merge.conflictStyle=diff3", "-c", "rerere.enabled=false", "cherry-pick", "--no-commit"];

/** Puts the step's changes on top of the task's present files. It starts from commits, so it can be done again. */
export async function mergeStep(lane: Lane, { id, merge }: StepState): Promise<void> {
  const { git, parent } = lane;
  const { work, onto } = merge!;
  const env = worktreeEnv(lane);
  const now = await lane.snapshot();
  const [sinceWork, sinceOnto, incoming] = await Promise.all([
    git.changes(work, now.tree),
    git.changes(onto, now.tree),
    git.changes(work, onto),
  ]);
  // Only after a merge that was cut off can there be any.
  const edited = sinceWork.map(({ path }) => path).filter(among(sinceOnto.map(({ path }) => path)));
  if (edited.length > 0) await holdAside(lane, now.tree);
  reportUndone(lane, edited, "during a merge that was cut off", now.tree);
  await clearTheWay(lane, incoming.map(({ path }) => path));
  // The first makes the step's new files tracked, so that the second removes them. It also leaves them in the reflog.
  for (const commit of [work, onto]) {
    await git.run(["reset", "--quiet", "--hard", "--no-recurse-submodules", commit], { env });
  }
  await updateSubmodules(git, parent.state.worktree);
  const result = await git.attempt([...PICK, work], { env });
  lane.session.signal.throwIfAborted();
  const snapshot = await lane.snapshot();
  const { conflicted: paths, tree } = snapshot;
  if (!result.ok && paths.length === 0) {
    refuse("OAH_GIT_FAILED", `Step ${id} could not be merged in ${lane.state.worktree}.`, {
      details: lastLines(result.stderr, 8),
      next: oah`resume ${lane.name}`.after("Correct the cause, then:"),
    });
  }
  parent.record(
    lane.wrap({ type: "command-ended", content: await contentOf(git, snapshot) }),
    { type: "step-merged", step: id, conflict: paths.length > 0 ? { paths, tree } : null },
  );
  if (paths.length > 0) {
    lane.notice("OAH_STEP_CONFLICTED", `Step ${id} had conflicts in ${capped(paths, 6).join(", ")}.`);
  }
}
