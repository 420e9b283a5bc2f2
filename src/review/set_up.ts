// Makes a reviewer's copy fit to run the code in.
import { checkEnv } from "../gates/run.ts";
import type { Progress } from "../platform/context.ts";
import { checked } from "../platform/errors.ts";
import { lstat } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { endMarked } from "../platform/process_tree.ts";
import { updateSubmodules } from "../platform/submodules.ts";
import { MARK, markOf } from "../task/process_marks.ts";
import type { Task } from "../task/task.ts";
import { copyFile, filesToCopy } from "../worktree/copies.ts";
import { runSetup } from "../worktree/worktree.ts";

/** Disposing of it ends the servers that set-up started. */
export class CopySetUp implements AsyncDisposable {
  /** Why the copy is not set up. It can still be read. */
  failure: string | null = null;
  #startedAt: number | null = null;

  constructor(private readonly task: Task) {}

  async #mark(): Promise<string> {
    return `${await markOf(this.task)}-copy.`;
  }

  async run(git: Git): Promise<void> {
    const { task } = this;
    const { worktree, checkout } = task.state;
    const submodules = await checked(() => updateSubmodules(git, worktree));
    task.session.signal.throwIfAborted();
    for (const path of await filesToCopy(task, checkout)) {
      if (!lstat(`${git.cwd}/${path}`)) copyFile(`${checkout}/${path}`, `${git.cwd}/${path}`);
    }
    this.failure = submodules.problem?.message ?? null;
    if (task.settings.worktree.setup.length === 0) return;
    const startedAt = this.#startedAt = Date.now();
    const env = { ...await checkEnv(task, git.cwd), [MARK]: await this.#mark() };
    const report = (progress: Progress) => progress.kind === "doing" && task.session.report(progress);
    this.failure ??= (await runSetup(task, git.cwd, env, report))?.message ?? null;
    task.record({ type: "room-used", label: "set-up for the reviewer", ms: Date.now() - startedAt });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#startedAt === null) return;
    await endMarked(`${MARK}=${await this.#mark()}`, this.#startedAt, this.task.session.platform);
  }
}
