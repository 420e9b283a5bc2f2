// oah's own refs. Once one is gone, `git gc` may take what it held.
import { lockTask } from "../../loop/control.ts";
import { exists, listFolder, lstat, remove } from "../../platform/files.ts";
import { dateOf, deleteRefs, listRefs, OWN_REFS, plainGit, UNNOTICED } from "../../platform/own_refs.ts";
import { netFolder } from "../../platform/paths.ts";
import type { Session } from "../../platform/repository.ts";
import { holdOpenTasks } from "../../task/held_refs.ts";
import type { Task } from "../../task/task.ts";
import { recoverNet } from "../../worktree/net/net.ts";
import { displacedFolder } from "../../worktree/net/span.ts";
import { linkOnTheWay, type Sweep } from "./sweep.ts";

const DAY_MS = 24 * 60 * 60_000;

/** Whether the files that a ref holds are in that checkout again, as they were. */
async function isRestored({ session, state }: Task, ref: string): Promise<boolean> {
  if (!exists(`${state.checkout}/.git`)) return false;
  const git = plainGit(session.git, state.checkout);
  const env = { GIT_INDEX_FILE: `${session.stateDir}/index-${crypto.randomUUID()}` };
  try {
    // What was staged goes with the files on disk.
    return (await git.attempt([...UNNOTICED, "read-tree", ref.replace(/-staged$/, "")], { env })).ok &&
      (await git.attempt([...UNNOTICED, "update-index", "--refresh"], { env })).ok;
  } finally {
    remove(env.GIT_INDEX_FILE);
  }
}

async function compareCopies(task: Task): Promise<void> {
  using _lock = await lockTask(task);
  await recoverNet(task);
}

/**
 * A task's refs go once it has been over for `days`, and the others once they are that old. What may be the only copy
 * of a person's work goes only with `setAside`.
 */
export async function cleanRefs(
  sweep: Sweep,
  session: Session,
  tasks: Task[],
  days: number,
  setAside = false,
): Promise<void> {
  const { git, store, stateDir } = session;
  if (!sweep.dryRun) await holdOpenTasks(session);
  const isOld = (at: number) => Date.now() - at >= days * DAY_MS;
  const ended = new Map(
    tasks.filter((task) => task.state.ending && !task.isRunning).map((
      task,
    ) => [task.name.toLowerCase(), task]),
  );
  const isOver = (name: string) => ended.has(name) && isOld(store.latest("closed", name)?.at ?? 0);
  const listed = async () => [...(await listRefs(git, ...Object.values(OWN_REFS))).keys()];
  const isUncompared = (name: string) => exists(`${netFolder(stateDir)}/${name}`);
  const known = new Set(await listed());
  // A task can end without a command of its own, as by a merge on GitHub.
  for (const [name, task] of ended) if (!sweep.dryRun && isUncompared(name)) await compareCopies(task);

  async function isDue(ref: string): Promise<boolean> {
    const [kind, name = ""] = [ref.split("/", 3).join("/"), ref.split("/")[3]];
    if (kind === OWN_REFS.earlier || kind === OWN_REFS.evidence) return isOld(dateOf(ref));
    if (kind === OWN_REFS.held) return isOver(name);
    // Nothing goes that the user has not been told of.
    if (!known.has(ref) || isUncompared(name)) return false;
    return (setAside && ended.has(name)) || (isOver(name) && await isRestored(ended.get(name)!, ref));
  }

  const refs = await listed();
  for (const [path, all] of Map.groupBy(refs, (ref) => ref.slice(0, ref.lastIndexOf("/")))) {
    const due: string[] = [];
    for (const ref of all) if (await isDue(ref)) due.push(ref);
    const item = { kind: "refs", task: ended.get(path.split("/")[3] ?? "")?.name ?? null, path } as const;
    if (due.length > 0) await sweep.settle(item, null, () => deleteRefs(git, due));
    if (due.length < all.length && path.startsWith(OWN_REFS.lost)) {
      sweep.keep(item, "it holds work that vanished. Once the task has ended: oah clean --set-aside");
    }
    const owner = tasks.find(({ name }) => path === `${OWN_REFS.copies}/${name.toLowerCase()}`);
    if (due.length < all.length && owner && !owner.isRunning) {
      const advice = owner.state.ending ? "" : `. To see what vanished: oah resume ${owner.name}`;
      sweep.keep(item, `it may hold the only copy of uncommitted work from before a crash${advice}`);
    }
  }

  const pathsIn = (folder: string) =>
    listFolder(folder).map(({ name }) => ({ name, path: `${folder}/${name}` }));
  const folders = pathsIn(displacedFolder(stateDir))
    .filter(({ name, path }) => setAside || (name.startsWith("setup-") && isOld(Number(lstat(path)?.mtime))));
  for (const { path } of folders) {
    await sweep.settle(
      { kind: "scratch", task: null, path },
      linkOnTheWay(stateDir, path),
      () => remove(path),
    );
  }
}
