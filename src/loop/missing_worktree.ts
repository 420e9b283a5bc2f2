// What a command that holds a task does about a worktree that is gone or behind.
import { oah } from "../platform/advice.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { isCheckoutOf } from "../platform/worktree_links.ts";
import { adoptWork, HUMAN } from "../task/authors.ts";
import { contentOf } from "../task/content.ts";
import type { Command } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { copiesAreBehind } from "../worktree/copies.ts";
import { followUnlocking } from "../worktree/filters.ts";
import { needsSetup } from "../worktree/pending.ts";
import { whyMissing } from "../worktree/places.ts";
import { surroundWorktree } from "../worktree/surroundings.ts";
import { setUpWorktree } from "../worktree/set_up.ts";
import { prepareWorktree } from "../worktree/worktree.ts";

/**
 * A worktree that is gone may only have been moved, with edits in it. So it is made again only for a command that goes
 * on with the work, or in a copy. The run loop sees to set-up itself; any other command gets that here.
 */
export async function readyWorktree(task: Task, command: Command): Promise<void> {
  const { own, prepared, ending, worktree, copiedFrom } = task.state;
  if (!own || !prepared || ending) return;
  const isGone = !exists(`${worktree}/.git`);
  if (isGone) {
    if (command !== "run" && !copiedFrom) return;
    // The command may be one that drops the task. Any other meets the same trouble again.
    if ((await checked(() => prepareWorktree(task))).problem) return;
  }
  const { syncing, openCall, openCommand } = task.state;
  await checked(() => followUnlocking(task.git, task.state.checkout));
  if (syncing || openCall) return;
  // The user may have got a sibling that was missing.
  if (command === "run" && !isGone) {
    await checked(async () => surroundWorktree(task, (await task.snapshot()).tree, Boolean(openCommand)));
  }
  if (command === "run" || openCommand) return;
  if (!isGone && (task.settings.worktree.copy.length === 0 || !await copiesAreBehind(task))) return;
  const snapshot = await task.snapshot();
  if (!await needsSetup(task, snapshot)) return;
  const content = await contentOf(task.git, snapshot);
  if (content !== task.state.content) await adoptWork(task, snapshot, content, HUMAN);
  await setUpWorktree(task, snapshot);
}

/** When a folder is moved under a running command, whatever fails next is only the symptom. Gives the cause, if so. */
export function moveBehind({ session: { commonDir }, state, name }: Task, symptom: Refusal): Refusal | null {
  if (!exists(`${commonDir}/HEAD`)) {
    const message = `The repository in ${commonDir} was moved or deleted while oah worked on it.`;
    return { code: "OAH_REPOSITORY_MOVED", message, next: oah`resume ${name}`.after("In its new place:") };
  }
  const isLost = state.prepared && !state.ending && !isCheckoutOf(commonDir, state.worktree);
  return isLost && /^OAH_(GIT_|IO_|INTERNAL)/.test(symptom.code)
    ? { code: "OAH_WORKTREE_MISSING", message: whyMissing(state), next: oah`resume ${name}` }
    : null;
}
