import { lstat } from "../platform/files.ts";
import { type Git, joinNul, splitNul } from "../platform/git.ts";
import { capped } from "../platform/text.ts";
import type { Unseen } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { listIgnored } from "./handiwork.ts";
import { isPackageFolder, renewPackages } from "./packages.ts";
import { setAside } from "./set_aside.ts";

/** Packages and caches, which tools make again by themselves and which no commit should hold. */
const REPRODUCIBLE =
  /(^|\/)(node_modules|\.?venv|vendor|target|__pycache__|[^/]*\.egg-info|\.[^/]*cache|\.(gradle|tox|yarn|pnpm-store|pnp\.[^/]+|bundle|husky|claude|codex|DS_Store))(\/|$)|\.(pyc|tsbuildinfo)$/;

export async function listUnseen(git: Git): Promise<Unseen> {
  const [paths, index] = await Promise.all([listIgnored(git), git.run(["ls-files", "-z", "-v"])]);
  return {
    ignored: paths.filter((path) => !REPRODUCIBLE.test(path)),
    packages: paths.filter(isPackageFolder),
    overlooked: splitNul(index).filter((entry) => /^[a-zS]/.test(entry)).map((entry) => entry.slice(2))
      .filter((path) => lstat(`${git.cwd}/${path}`)),
  };
}

/**
 * Keeps the gates from passing on something that a worker made and the commit would lack. In the user's own
 * checkout nothing is moved, so there it is only named.
 */
export async function exposeUnseen(task: Task, before: Unseen, repositories: string[]): Promise<boolean> {
  const { git, state } = task;
  const now = await listUnseen(git);
  renewPackages(task, before.packages ?? [], now.packages ?? []);
  const added = (from: string[], to: string[]) => [...new Set(to).difference(new Set(from))];
  const overlooked = added(before.overlooked, now.overlooked);
  for (const flag of overlooked.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
    await git.run(["update-index", flag, "-z", "--stdin"], { input: joinNul(overlooked) });
  }
  const ignored = added(before.ignored, now.ignored);
  const gone = added(now.ignored, before.ignored).filter((path) => !lstat(`${git.cwd}/${path}`));
  if (state.own) {
    setAside(task, ignored, "A worker made files that git ignores, so no gate may rest on them");
    setAside(
      task,
      repositories.map((path) => `${path}.git`),
      "A worker made a repository inside this one, which hid its files",
    );
  } else {
    const unseen = [...ignored, ...repositories];
    if (unseen.length > 0) {
      task.notice(
        "OAH_NOT_IN_COMMIT",
        `The gates can see these, but the commit lacks them: ${capped(unseen, 6).join(", ")}.`,
      );
    }
    if (gone.length > 0) {
      task.notice(
        "OAH_SHARED_STATE_CHANGED",
        `Ignored files of yours went missing during a call: ${capped(gone, 6).join(", ")}.`,
      );
    }
  }
  return overlooked.length > 0 || (state.own && repositories.length > 0);
}
