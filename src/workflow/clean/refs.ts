// oah's own refs. Once one is gone, `git gc` may take what it held.
import { listFolder, lstat, remove } from "../../platform/files.ts";
import { dateOf, deleteRefs, listRefs, OWN_REFS } from "../../platform/own_refs.ts";
import type { Session } from "../../platform/repository.ts";
import { count } from "../../platform/text.ts";
import { holdOpenTasks } from "../../task/held_refs.ts";
import { displacedFolder, netFolder } from "../../task/net/span.ts";
import type { Task } from "../../task/task.ts";
import { linkOnTheWay, type Sweep } from "./sweep.ts";

const DAY_MS = 24 * 60 * 60_000;
const BY_TASK: string[] = [OWN_REFS.held, OWN_REFS.copies, OWN_REFS.lost];

/** A task's refs go once it has been over for `days`, and the others once they are that old. */
export async function cleanRefs(sweep: Sweep, session: Session, tasks: Task[], days: number): Promise<void> {
  const { git, store, stateDir } = session;
  if (!sweep.dryRun) await holdOpenTasks(session);
  const isOld = (at: number) => Date.now() - at >= days * DAY_MS;
  const byName = new Map(tasks.map((task) => [task.name.toLowerCase(), task]));
  const isOver = (task: Task) =>
    task.state.ending !== null && !task.isRunning && isOld(store.latest("closed", task.name)?.at ?? 0);

  const refs = [...(await listRefs(git, ...Object.values(OWN_REFS))).keys()];
  for (const [path, all] of Map.groupBy(refs, (ref) => ref.slice(0, ref.lastIndexOf("/")))) {
    const [kind, name] = [path.split("/", 3).join("/"), path.split("/")[3] ?? ""];
    const task = byName.get(name);
    // The refs of a task that this store does not know may serve another store.
    const due = BY_TASK.includes(kind)
      ? task && isOver(task) ? all : []
      : all.filter((ref) => isOld(dateOf(ref)));
    const item = { kind: "refs", task: task?.name ?? null, path } as const;
    if (due.length > 0) await sweep.settle(item, null, () => deleteRefs(git, due));
    else if (kind === OWN_REFS.lost) {
      sweep.keep(item, `it holds work that vanished, until ${count(days, "day")} after the task has ended`);
    }
  }

  const pathsIn = (folder: string) =>
    listFolder(folder).map(({ name }) => ({ name, path: `${folder}/${name}` }));
  const folders = [
    ...pathsIn(netFolder(stateDir)).filter(({ name }) => byName.has(name) && isOver(byName.get(name)!)),
    ...pathsIn(displacedFolder(stateDir)).filter(({ path }) => isOld(Number(lstat(path)?.mtime))),
  ];
  for (const { path } of folders) {
    await sweep.settle(
      { kind: "scratch", task: null, path },
      linkOnTheWay(stateDir, path),
      () => remove(path),
    );
  }
}
