import { basename, dirname } from "pathe";
import { slotLock } from "../../gates/run.ts";
import { listFolder, lstat, remove, removeCheckout } from "../../platform/files.ts";
import { tryLock } from "../../platform/locks.ts";
import { dataFolder, evidenceFolder, keptFolder, SPARES_FOLDER } from "../../platform/paths.ts";
import type { Session } from "../../platform/repository.ts";
import { count, unique } from "../../platform/text.ts";
import { roomsIn } from "../../proof/room.ts";
import { reportFile } from "../../report/file.ts";
import { copyLock, shelfOf } from "../../review/spares.ts";
import { openTaskNames, Task } from "../../task/task.ts";
import { removeWorktree } from "../../worktree/records.ts";
import { isRemains, remainsIn } from "../../worktree/remains.ts";
import { lockSpare, sparesIn } from "../../worktree/spares.ts";
import { HELD, type Item, linkOnTheWay, type Sweep } from "./sweep.ts";

const DAY_MS = 24 * 60 * 60_000;
/** Some file systems keep times to two seconds. */
const CLOCK_SLACK_MS = 2000;

const changedAt = (path: string): number => lstat(path)?.mtime?.getTime() ?? Date.now();
const pathsIn = (folder: string): string[] =>
  listFolder(folder).map(({ name }) => `${folder}/${name}`).sort();

/** A task's logs go once its last call is `days` old. */
export async function cleanLogs(sweep: Sweep, session: Session, tasks: Task[], days: number): Promise<void> {
  for (const task of tasks) {
    const path = task.logFolder;
    if (!lstat(path)) continue;
    const isYoung = () => pathsIn(path).some((call) => Date.now() - changedAt(call) < days * DAY_MS);
    const why = linkOnTheWay(session.stateDir, path) ??
      (!task.state.ending ? "the task has not ended" : isYoung() ? `newer than ${count(days, "day")}` : null);
    await sweep.settle({ kind: "logs", task: task.name, path }, why, () => remove(path));
  }
}

/** The kept artifacts of browser tests, by the content that they show. */
export async function cleanEvidence(
  sweep: Sweep,
  session: Session,
  tasks: Task[],
  days: number,
): Promise<void> {
  for (const path of pathsIn(evidenceFolder(session.stateDir))) {
    const task = tasks.find(({ state }) =>
      !state.ending && keptFolder(session.stateDir, state.content) === path
    );
    // A command that is under way has only just made its folder.
    const isYoung = Date.now() - changedAt(path) < Math.max(days, 1) * DAY_MS;
    const why = linkOnTheWay(session.stateDir, path) ??
      (task ? "the task has not ended" : isYoung ? `newer than ${count(Math.max(days, 1), "day")}` : null);
    await sweep.settle({ kind: "evidence", task: task?.name ?? null, path }, why, () => remove(path));
  }
}

/** The copies that reviewers read or gates ran in: those that a crash left behind, the clean rooms and the spares. */
export async function cleanScratch(sweep: Sweep, session: Session, corner: string): Promise<void> {
  // Listed before the locks are looked at, so that a run which starts in between has no folder in the list.
  const paths = pathsIn(`${corner}/reviews`);
  // A folder does not say whose it is, but it cannot belong to a process that started after it was made.
  const starts = openTaskNames(session).map((name) => new Task(session, name)).filter((task) =>
    task.isRunning
  ).map(({ state }) => state.control.holder?.at ?? 0);
  for (const path of paths) {
    const mayBeInUse = starts.some((start) => start - CLOCK_SLACK_MS <= changedAt(path));
    const why = linkOnTheWay(dirname(corner), path) ?? (mayBeInUse ? "a running task may be using it" : null);
    await sweep.settle({ kind: "scratch", task: null, path }, why, async () => {
      for (const room of pathsIn(roomsIn(path))) await removeWorktree(session, room);
      await removeCheckout(path);
    });
  }
  for (const path of pathsIn(roomsIn(corner)).filter((path) => !isRemains(path))) {
    using lock = tryLock(slotLock(session, basename(path)));
    const why = linkOnTheWay(dirname(corner), path) ?? (lock ? null : "checks are running in it");
    await sweep.settle({ kind: "scratch", task: null, path }, why, () => removeWorktree(session, path));
  }
  const formerShelf = `${dataFolder(session)}/${SPARES_FOLDER}/${basename(corner)}`;
  for (const path of [shelfOf(corner), formerShelf].flatMap(pathsIn)) {
    using lock = tryLock(copyLock(session, basename(path)));
    const why = linkOnTheWay(dirname(corner), path) ?? (lock ? null : "a reviewer is reading it");
    await sweep.settle({ kind: "scratch", task: null, path }, why, () => removeCheckout(path));
  }
}

/** The files that were kept for new worktrees. */
export async function cleanSpares(sweep: Sweep, session: Session, corner: string): Promise<void> {
  for (const path of sparesIn(corner).filter(lstat)) {
    using lock = lockSpare(session, path);
    const why = linkOnTheWay(dirname(corner), path) ?? (lock ? null : "a running task is using it");
    await sweep.settle({ kind: "scratch", task: null, path }, why, () => removeCheckout(path));
  }
}

/** What is left in these folders of worktrees whose deletion was cut off, or met a file that would not go. */
export async function cleanRemains(sweep: Sweep, folders: string[]): Promise<void> {
  for (const path of unique(folders).flatMap(remainsIn)) {
    const why = linkOnTheWay(dirname(dirname(path)), path);
    await sweep.settle({ kind: "scratch", task: null, path }, why, () => removeCheckout(path));
  }
}

/** `oah report` writes any of them again. */
export async function cleanReports(sweep: Sweep, session: Session, tasks: Task[]): Promise<void> {
  for (const task of tasks) {
    const item: Item = { kind: "report", task: task.name, path: reportFile(task) };
    if (!lstat(item.path)) continue;
    const why = linkOnTheWay(session.stateDir, item.path) ?? (task.isRunning ? HELD : null);
    await sweep.settle(item, why, () => remove(item.path));
  }
}
