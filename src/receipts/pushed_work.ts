import { checked } from "../platform/errors.ts";
import { ledgerFile, packetFile } from "../platform/paths.ts";
import { targetRef } from "../platform/remote.ts";
import { adoptWork, HUMAN } from "../task/authors.ts";
import { contentOf } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { followBase } from "../worktree/base.ts";
import { draftsOf } from "../worktree/handiwork.ts";
import { rewrite } from "../worktree/set_aside.ts";
import { pushingGit } from "../worktree/target.ts";
import { inheritance, lastReceipt } from "./inheritance.ts";
import { fetchReceipts } from "./notes.ts";
import type { Receipt } from "./receipt.ts";

/** What the other clone changed of the packet and the ledger arrives as a committed change would, and needs a yes. */
function takeUpPaperwork(task: Task, { paperwork }: Receipt, earlier: Receipt | null): void {
  for (
    const [part, path] of [["packet", packetFile(task.name)], ["ledger", ledgerFile(task.name)]] as const
  ) {
    if (paperwork && paperwork[part] !== earlier?.paperwork?.[part]) {
      rewrite(
        task,
        path,
        paperwork[part],
        draftsOf(task, path),
      );
    }
  }
}

/**
 * For commits that have just been brought in from the task's remote branch, which was at `before`. Where another
 * clone's oah made them, its receipt comes along, so that its reviews are not paid for again.
 */
export async function takeUpReceipt(task: Task, before: string): Promise<void> {
  const { name, pushed, target } = task.state;
  const remote = target.remote!;
  const git = await pushingGit(task, remote);
  // Without them the commits count as work by hand, and are reviewed.
  await checked(() => fetchReceipts({ git, remote, timeoutSeconds: task.settings.preflight.fetch_timeout }));
  const receipt = await lastReceipt(git, name, pushed!, [before, targetRef(target)]);
  if (!receipt) return;
  await followBase(task);
  takeUpPaperwork(task, receipt, await lastReceipt(git, name, before, [targetRef(target)]));
  const [snapshot, inherit] = await Promise.all([task.snapshot(), inheritance(task, task.state, receipt)]);
  // Adopting closes the open findings, so those of the very head must come after it.
  if (receipt.head === snapshot.head) {
    await adoptWork(task, snapshot, await contentOf(task.git, snapshot), HUMAN);
  }
  task.session.store.transact(inherit);
}
