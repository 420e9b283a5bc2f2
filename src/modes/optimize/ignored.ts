// The measure runs in the worker's folder, where it could gain by an ignored file that no commit will hold.
import { exists, listFolder, lstat, removeAnyway } from "../../platform/files.ts";
import { isProtected } from "../../task/scope.ts";
import { Task } from "../../task/task.ts";
import { BY_PRODUCT, handiworkAmong, listIgnored } from "../../worktree/handiwork.ts";
import { setAside } from "../../worktree/set_aside.ts";

/** What tools write among installed packages whenever they run. */
const CACHE = /^(\.(?!(pnpm|deno|bin)$)|__pycache__$)/;

function holdsNewer(path: string, since: number): boolean {
  const info = lstat(path);
  if (!info?.isDirectory) return Number(info?.mtime) > since;
  return listFolder(path).some(({ name }) => !CACHE.test(name) && holdsNewer(`${path}/${name}`, since));
}

/** Takes away each ignored file or folder that a worker wrote in. Set-up then makes its own anew. */
export async function clearIgnored(task: Task): Promise<void> {
  const { worktree, experiments, installed } = task.state;
  const written = (await listIgnored(task.git)).filter((path) => {
    const folder = `${worktree}/${path}`;
    // A compiler's cache follows the source by itself, and would take long to fill again.
    const isCache = BY_PRODUCT.test(path) ||
      (exists(`${folder}/CACHEDIR.TAG`) && !exists(`${folder}/pyvenv.cfg`));
    return !isCache && !isProtected(path) && !installed.includes(path) &&
      holdsNewer(folder, experiments!.workedSince!);
  });
  if (written.length > 0) task.record({ type: "packages-changed" });
  setAside(
    task,
    await handiworkAmong(task, written),
    "A worker wrote files that git ignores, so no measure may rest on them",
  );
  for (const path of written) removeAnyway(`${worktree}/${path}`);
  task.record({ type: "ignored-cleared" });
}
