// Engines are shared by all repositories on a machine, and are never updated under a task of any of them.
// A command holds its task's lock or lease before it looks at the updates' lock, and an update does the reverse.
import { allLeases, isLive } from "../leases/lease.ts";
import { type Context, sleep } from "../platform/context.ts";
import { startDetached } from "../platform/detached.ts";
import { checked } from "../platform/errors.ts";
import { exists, listFolder, readText, stat, writeText } from "../platform/files.ts";
import { isLocked } from "../platform/locks.ts";
import { dataFolder } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { hasStore } from "../platform/store.ts";
import { sha256 } from "../platform/text.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";

const HOUR_MS = 3_600_000;
const POLL_MS = 200;

export const updateLock = (context: Context): string => `${dataFolder(context)}/updates/lock`;
export const updateRecord = (context: Context): string => `${dataFolder(context)}/updates/last.json`;
const projectsFolder = (context: Context): string => `${dataFolder(context)}/projects`;

/** The state folders of the repositories in which oah has worked on a task. */
export function knownStateFolders(context: Context): string[] {
  const folder = projectsFolder(context);
  return listFolder(folder).flatMap(({ name }) => readText(`${folder}/${name}`) ?? [])
    .filter(hasStore);
}

/** Makes this repository known to updates, and lets one that is under way end first. */
export async function awaitUpdates(session: Session): Promise<void> {
  try {
    const entry = `${projectsFolder(session)}/${(await sha256(session.stateDir)).slice(0, 16)}`;
    if (!exists(entry)) writeText(entry, session.stateDir);
  } catch {
    // An engine's sandbox may close the data folder, and the single steps need none.
    return;
  }
  while (isLocked(updateLock(session))) {
    session.report({ kind: "doing", text: "waiting for oah update to end" });
    await sleep(POLL_MS, session.signal);
  }
}

function isDue({ session, name, settings }: Task, since: number): boolean {
  const { after_finish, interval_hours } = settings.updates;
  if (!after_finish) return false;
  const now = Date.now();
  const last = session.store.latest<Extract<TaskEvent, { type: "lease" }>>("lease", name);
  return last?.lease === null && last.at >= since &&
    !allLeases(session).some((lease) => isLive(lease, now)) &&
    now - (stat(updateRecord(session))?.mtime?.getTime() ?? 0) >= interval_hours * HOUR_MS;
}

/**
 * Where the task's lease has ended `since` then and was the last one here. The update itself looks at the
 * other repositories. One that cannot start is no fault of the command that has just ended.
 */
export async function startUpdatesIfDue(task: Task, since: number): Promise<void> {
  const place = { ...task.session, cwd: task.state.checkout };
  await checked(() =>
    isDue(task, since) && exists(place.cwd) && startDetached(place, ["update", "--unattended"])
  );
}
