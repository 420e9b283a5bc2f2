// Mends one thing at a time in a repository, whichever process asks.
import { checked } from "../../platform/errors.ts";
import { lockAny } from "../../platform/locks.ts";
import type { Session } from "../../platform/repository.ts";
import { dataFolderOf } from "../../task/origin.ts";
import { isAtAddress } from "../../task/places.ts";
import type { Task } from "../../task/task.ts";
import { followRepository, isOfThisHistory } from "./repository.ts";
import { followTask } from "./task.ts";

const lock = ({ stateDir, signal }: Session) => lockAny([`${stateDir}/locks/moves.lock`], signal);

export async function mendRepository(session: Session): Promise<void> {
  using _lock = await lock(session);
  if (!isAtAddress(session)) await followRepository(session);
}

/** What cannot be mended is left for the step that needs it, which names the cause. So the task can still be dropped. */
export async function mendTask(task: Task): Promise<void> {
  if (!await isOfThisHistory(task)) return;
  using _lock = await lock(task.session);
  const { problem } = await checked(async () => followTask(task, await dataFolderOf(task.session)));
  if (problem) task.session.report({ kind: "notice", code: problem.code, text: problem.message });
}
