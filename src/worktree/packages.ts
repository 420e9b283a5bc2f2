import { listFolder, lstat, removeAnyway } from "../platform/files.ts";
import type { Task } from "../task/task.ts";
import { handiworkAmong } from "./handiwork.ts";
import { setAside } from "./set_aside.ts";

/** What tools write among installed packages whenever they run. */
const BY_PRODUCT = /^(\.(?!(pnpm|deno|bin)$)|__pycache__$)/;

export const isPackageFolder = (path: string): boolean => /(^|\/)(node_modules|\.?venv|vendor)$/.test(path);

function holdsNewer(folder: string, since: number): boolean {
  return listFolder(folder).some(({ name, isDirectory }) =>
    !BY_PRODUCT.test(name) &&
    (isDirectory ? holdsNewer(`${folder}/${name}`, since) : Number(lstat(`${folder}/${name}`)?.mtime) > since)
  );
}

/**
 * git does not see an edit to an installed package, so a gate or a measure could pass on code that no commit holds.
 * A folder that the open call wrote in is taken away, and set-up makes it anew. Only what was changed is kept.
 */
export function renewPackages(task: Task, before: string[], now: string[]): void {
  const { own, worktree, adjustments, openCall } = task.state;
  // Without set-up, the gates may depend on what the worker installed, unless they passed before it began.
  const suspects = adjustments.gatesOnlyGuard ? now : task.settings.worktree.setup.length > 0 ? before : [];
  const written = suspects.filter((path) =>
    own && lstat(`${worktree}/${path}`)?.isDirectory && holdsNewer(`${worktree}/${path}`, openCall!.startedAt)
  );
  if (written.length === 0) return;
  task.record({ type: "packages-changed" });
  setAside(
    task,
    handiworkAmong(task, written),
    "A worker changed installed packages, so they are installed anew",
  );
  for (const path of written) removeAnyway(`${worktree}/${path}`);
}
