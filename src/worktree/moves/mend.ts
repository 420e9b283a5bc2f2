// Mends one thing at a time in a repository, whichever process asks.
import { readAddress } from "../../platform/address.ts";
import { checked } from "../../platform/errors.ts";
import { lockAny } from "../../platform/locks.ts";
import type { Session } from "../../platform/repository.ts";
import type { Task } from "../../task/task.ts";
import { cornerOf } from "../corner.ts";
import { isAtAddress } from "../places.ts";
import { followRepository, isOfThisHistory } from "./repository.ts";
import { followTask } from "./task.ts";

const lock = ({ stateDir, signal }: Session) => lockAny([`${stateDir}/locks/moves.lock`], signal);

/** Null for a reader that has no right to write, as in an engine's sandbox. It sees things as they are on record. */
const lockIfWritable = (session: Session) =>
  lock(session).catch(() => (session.signal.throwIfAborted(), null));

export async function mendRepository(session: Session): Promise<void> {
  const hasMoved = (readAddress(session.stateDir) ?? session).commonDir !== session.commonDir;
  const held = await (hasMoved ? lock : lockIfWritable)(session);
  try {
    if (held && !isAtAddress(session)) await followRepository(session);
  } finally {
    held?.[Symbol.dispose]();
  }
}

/** What cannot be mended is left for the step that needs it, which names the cause. So the task can still be dropped. */
export async function mendTask(task: Task): Promise<void> {
  const held = await isOfThisHistory(task) && await lockIfWritable(task.session);
  if (!held) return;
  using _lock = held;
  const { problem } = await checked(async () => followTask(task, await cornerOf(task.session)));
  if (problem) task.session.report({ kind: "notice", code: problem.code, text: problem.message });
}
