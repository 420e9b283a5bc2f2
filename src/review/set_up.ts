// Makes a reviewer's copy fit to run the code in.
import { checkEnv } from "../gates/run.ts";
import { checked } from "../platform/errors.ts";
import { lstat } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { updateSubmodules } from "../platform/submodules.ts";
import { endAllIn, MARK, markIn } from "../task/process_marks.ts";
import type { Task } from "../task/task.ts";
import { copyFile, filesToCopy } from "../worktree/copies.ts";
import type { Packages } from "../worktree/packages.ts";
import { reportingIn } from "../worktree/set_up.ts";
import { makeReviewCopy } from "./snapshot.ts";

/** Disposing of it ends the servers that set-up started. */
export class CopySetUp implements AsyncDisposable {
  /** Why the copy is not set up. It can still be read. */
  failure: string | null = null;
  #startedAt: number | null = null;

  constructor(private readonly task: Task) {}

  /** With `isAhead`, only packages are installed, for a commit that will follow this one. */
  async run(git: Git, packages: Packages, head: string, isAhead = false): Promise<void> {
    const { task } = this;
    const { worktree, checkout } = task.state;
    const submodules = await checked(() => updateSubmodules(git, worktree));
    task.session.signal.throwIfAborted();
    for (const path of await filesToCopy(task, checkout)) {
      if (!lstat(`${git.cwd}/${path}`)) copyFile(`${checkout}/${path}`, `${git.cwd}/${path}`);
    }
    this.failure = submodules.problem?.message ?? null;
    if (isAhead ? !packages.isWorthInstalling : packages.isWholeSetUp) return;
    const startedAt = this.#startedAt = Date.now();
    const env = { ...await checkEnv(task, git.cwd), [MARK]: await markIn(task, "copy") };
    const report = reportingIn(task, "the reviewer's copy");
    this.failure ??= (await packages[isAhead ? "install" : "setUp"](head, env, report))?.message ?? null;
    task.record({ type: "room-used", label: "set-up for the reviewer", ms: Date.now() - startedAt });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#startedAt !== null) await endAllIn(this.task, "copy", this.#startedAt);
  }
}

/** Leaves a spare that has this commit's files, and its packages: copied from `source`, or else installed. */
export async function prepareCopy(task: Task, head: string, source?: Packages): Promise<void> {
  await using setUp = new CopySetUp(task);
  using _copy = await makeReviewCopy(
    task,
    head,
    head,
    () => Promise.resolve(null),
    (git, packages) => source ? packages.takeFrom(source) : setUp.run(git, packages, head, true),
  );
}
