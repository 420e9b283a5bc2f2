// The one writer of the task's worktree while its team works.
import { oneAtATime } from "../../platform/one_at_a_time.ts";
import type { Snapshot } from "../../platform/snapshot.ts";
import { privateCommit } from "../../platform/trees.ts";
import { adoptWork, HUMAN } from "../../task/authors.ts";
import { contentOf } from "../../task/content.ts";
import type { TaskEvent } from "../../task/events.ts";
import { isProtected, overlap } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import { beginCommand } from "../../worktree/commands.ts";
import { overwrite } from "../../worktree/overwrite.ts";

/** What a step hands in: the `paths` that differ between its `start` and its `tree`. */
export interface Work {
  step: string;
  start: string;
  tree: string;
  paths: string[];
  authors: string[];
  reply: string;
}

export class Joiner {
  readonly #inTurn = oneAtATime();
  readonly #waiting: Work[] = [];
  readonly #joined = new Set<Work>();
  #snapshot: Snapshot;
  #commit: Promise<string> | null = null;
  /** A join that broke off is undone when the run ends. Until then, the files are not to be built on. */
  #fault: { error: unknown } | null = null;

  constructor(private readonly task: Task, snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  /** A commit of the task's files, with every step that has joined. */
  tip(): Promise<string> {
    const { tree, head } = this.#snapshot;
    return this.#commit ??= privateCommit(this.task.git, tree, head, `${this.task.name}: the work so far`);
  }

  /** False if the task's files have changed at one of the work's paths since it started. Nothing is written then. */
  async join(work: Work): Promise<boolean> {
    this.#waiting.push(work);
    // Steps that end together share one look at the worktree before, and one after.
    await this.#guarded(() => this.#joinAll(this.#waiting.splice(0)));
    return this.#joined.delete(work);
  }

  /** Brings the steps that had joined back into a worktree that was made again. */
  async restore(tree: string): Promise<void> {
    const changes = await this.task.git.changes(this.#snapshot.tree, tree);
    const paths = changes.map(({ path }) => path).filter((path) => !isProtected(path));
    await this.#write(this.#snapshot, [{ tree, paths }], () => []);
  }

  #guarded(change: () => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#fault) await change().catch((error) => this.#fault = { error });
      if (this.#fault) throw this.#fault.error;
    });
  }

  async #joinAll(works: Work[]): Promise<void> {
    if (works.length === 0) return;
    const { task } = this;
    const before = await task.snapshot();
    const content = await contentOf(task.git, before);
    if (content !== task.state.content) await adoptWork(task, before, content, HUMAN);
    const fitting: Work[] = [];
    for (const work of works) {
      const moved = (await task.git.changes(work.start, before.tree)).map(({ path }) => path);
      const taken = [...moved, ...fitting.flatMap(({ paths }) => paths)];
      if (overlap(work.paths, taken).length === 0) fitting.push(work);
    }
    await this.#write(
      before,
      fitting,
      (content) =>
        fitting.flatMap(({ step, tree, paths, authors, reply }): TaskEvent[] => [
          ...authors.map((author) => ({ type: "edited" as const, author, content, touched: [] })),
          { type: "step-joined", step, tree, paths, reply },
        ]),
    );
    for (const work of fitting) this.#joined.add(work);
  }

  async #write(
    before: Snapshot,
    works: Pick<Work, "tree" | "paths">[],
    eventsAt: (content: string) => TaskEvent[],
  ): Promise<void> {
    const { task } = this;
    beginCommand(task, "join", before);
    for (const { tree, paths } of works) await overwrite(task, tree, paths);
    const after = works.some(({ paths }) => paths.length > 0) ? await task.snapshot() : before;
    const content = await contentOf(task.git, after);
    task.record({ type: "command-ended", content }, ...eventsAt(content), {
      type: "steps-held",
      tree: after.tree,
    });
    if (after.tree !== this.#snapshot.tree) [this.#snapshot, this.#commit] = [after, null];
  }
}
