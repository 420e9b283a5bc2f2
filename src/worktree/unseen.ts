// What would keep a worker's edit out of the commit, and the user's files that git does not watch.
import { lstat } from "../platform/files.ts";
import { Git, joinNul, splitNul } from "../platform/git.ts";
import { capped } from "../platform/text.ts";
import type { Unseen } from "../task/events.ts";
import { Task } from "../task/task.ts";
import { BY_PRODUCT, listIgnored } from "./handiwork.ts";
import { setAside } from "./set_aside.ts";

/** Tracked files that git has been told not to look at. */
export async function listOverlooked(git: Git): Promise<string[]> {
  return splitNul(await git.run(["ls-files", "-z", "-v"])).filter((entry) => /^[a-zS]/.test(entry))
    .map((entry) => entry.slice(2)).filter((path) => lstat(`${git.cwd}/${path}`));
}

export async function listUnseen({ git, state }: Task): Promise<Unseen> {
  const [ignored, overlooked] = await Promise.all([state.own ? [] : listIgnored(git), listOverlooked(git)]);
  return { ignored: ignored.filter((path) => !BY_PRODUCT.test(path)), overlooked };
}

/** After a call: lets git see what the worker hid from it. Returns whether there was any such thing. */
export async function exposeUnseen(task: Task, before: Unseen, repositories: string[]): Promise<boolean> {
  const { git, state } = task;
  const overlooked = [...new Set(await listOverlooked(git)).difference(new Set(before.overlooked))];
  for (const flag of overlooked.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
    await git.run(["update-index", flag, "-z", "--stdin"], { input: joinNul(overlooked) });
  }
  if (state.own) {
    const inner = repositories.map((path) => `${path}.git`);
    setAside(task, inner, "A worker made a repository inside this one, which hid its files");
    return overlooked.length + inner.length > 0;
  }
  const gone = before.ignored.filter((path) => !lstat(`${git.cwd}/${path}`));
  if (gone.length > 0) {
    task.notice(
      "OAH_SHARED_STATE_CHANGED",
      `Ignored files of yours went missing during a call: ${capped(gone, 6).join(", ")}.`,
    );
  }
  return overlooked.length > 0;
}
