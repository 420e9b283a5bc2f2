// A step's own worktree: detached, at a commit that is on no branch.
import type { StepLease } from "../../leases/writes.ts";
import { exists, lstat } from "../../platform/files.ts";
import { isAbsent } from "../../platform/git.ts";
import { nestOf } from "../../platform/layout.ts";
import { realPath } from "../../platform/site.ts";
import { updateSubmodules } from "../../platform/submodules.ts";
import { capped, shortSha } from "../../platform/text.ts";
import { contentAt, contentOf } from "../../task/content.ts";
import { Lane } from "../../task/lane.ts";
import type { TaskState } from "../../task/state.ts";
import type { Task } from "../../task/task.ts";
import { runCheckoutHook } from "../../worktree/checkout_hook.ts";
import { putBack } from "../../worktree/overwrite.ts";
import { addWorktree, removeWorktree } from "../../worktree/records.ts";
import { keepFromUnfinished } from "../../worktree/remove_worktree.ts";
import { fillWorktree } from "../../worktree/spares.ts";
import { surroundWorktree } from "../../worktree/surroundings.ts";
import { bringScopeIn } from "../../worktree/worktree.ts";
import { laneOf, type StepState } from "./state.ts";

/** Where the step's worktree is, or else where it would be made. */
export function worktreeOf({ corner, name, lanes, worktree }: TaskState, step: StepState): string {
  const known = lanes?.byId.get(laneOf(step))?.own.worktree;
  const inner = worktree.slice(nestOf(worktree).length);
  return known && lstat(known) ? known : `${corner}/steps/${name}.${step.id.toLowerCase()}${inner}`;
}

export async function prepareStep(lane: Lane, start: string): Promise<void> {
  const { session, state: { worktree } } = lane;
  await keepFromUnfinished(lane, start);
  await removeWorktree(session, worktree);
  await addWorktree(session, session.git, worktree, ["--detach", start]);
  const [content] = await Promise.all([contentAt(lane.parent.git, start), fillWorktree(lane)]);
  // The whole task's scope, since a step builds on the steps before it.
  await bringScopeIn(lane.parent, lane.git);
  await updateSubmodules(lane.git, lane.parent.state.worktree);
  await surroundWorktree(lane, start);
  await runCheckoutHook(lane);
  lane.record({ type: "prepared", content, kept: {} });
}

/** Hooks find a step's lease by the worktree that they run in. It lasts as long as the task's. */
export function leaseStep(lane: Lane, step: string, scope: string[]): void {
  const lease: StepLease = { type: "step-lease", task: lane.name, step, scope };
  lane.session.store.append(lease, { key: realPath(lane.state.worktree) });
}

/** What would be lost with the worktree of a step that joined as `tree`, or null. A removal may have been cut off. */
export async function workLeftIn(lane: Lane, tree: string): Promise<string | null> {
  if (!exists(`${lane.state.worktree}/.git`)) return null;
  const now = await lane.snapshot();
  const edited = (await lane.git.changes(tree, now.tree)).filter(({ blob }) => !isAbsent(blob));
  const paths = [...edited.map(({ path }) => path), ...now.repositories, ...now.dirtySubmodules];
  return paths.length > 0 ? `it was edited after its step joined: ${capped(paths, 3).join(", ")}` : null;
}

export async function undoInStep(task: Task, step: StepState, paths: string[]): Promise<void> {
  const lane = await Lane.open(task, laneOf(step));
  const { tree } = await lane.snapshot();
  // The user may have put some back by hand.
  const changed = new Set((await lane.git.changes(step.start!, tree)).map(({ path }) => path));
  await putBack(lane, tree, step.start!, paths.filter((path) => changed.has(path)));
  lane.record({
    type: "undone",
    paths,
    from: tree,
    content: await contentOf(lane.git, await lane.snapshot()),
  });
  task.notice(
    "OAH_CHANGES_UNDONE",
    `You had step ${step.id}'s changes to ${capped(paths, 4).join(", ")} undone. ` +
      `They are in the git tree ${shortSha(tree)}.`,
  );
}
