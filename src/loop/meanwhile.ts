// What is done beside the planner, a worker and the reviewer.
import type { Gate } from "../gates/ledger.ts";
import { standingGates } from "../gates/status.ts";
import { checked } from "../platform/errors.ts";
import { listFolder } from "../platform/files.ts";
import { isLargeCheckout } from "../platform/snapshot.ts";
import { checkInRoom } from "../proof/gates.ts";
import { prepareCopy } from "../review/set_up.ts";
import { shelfOf } from "../review/spares.ts";
import { onlyInstalls } from "../task/lock_files.ts";
import type { Task } from "../task/task.ts";
import { lookupEnv } from "../worktree/environment.ts";
import { Packages } from "../worktree/packages.ts";
import { beginSetUp } from "../worktree/set_up.ts";
import { startChore } from "./chores.ts";
import type { Facts } from "./facts.ts";
import { review } from "./perform.ts";
import { inRoom, proveWhole } from "./prove.ts";

async function checkBase(
  task: Task,
  facts: Facts,
  gates: Gate[],
  setUp: Promise<void> | null,
): Promise<void> {
  // Two set-ups may share a database. And evidence is stored under the program that a check starts.
  await setUp;
  if (setUp && task.state.setUpAt === null) return;
  await inRoom(task, facts, async ({ room, head }) => {
    await room.checkOut(head);
    const inputs = { ...facts, env: lookupEnv(task) };
    await checkInRoom(task, room, { head, inputs }, gates, { isTrusted: true });
    room.handOver();
  });
}

async function borrowPackages(task: Task, facts: Facts): Promise<number> {
  if (!Packages.areWanted(task)) return 0;
  const { value } = await checked(() =>
    inRoom(task, facts, async ({ room, head }) => await (await room.prepare(head)).copyToWorktree())
  );
  task.session.signal.throwIfAborted();
  return value ?? 0;
}

export async function besidePlanner(task: Task, facts: Facts): Promise<void> {
  const { started, settingUp } = task.state;
  if (started || settingUp) return;
  const finish = facts.needsSetup ? await beginSetUp(task, facts.snapshot, true) : null;
  const setUp = finish &&
    startChore(task, "set-up", (beside) => finish(beside, () => borrowPackages(beside, facts)), {
      mustFinish: true,
    });
  // Those that the user has approved, or will by `--yes`.
  const gates = (await standingGates(task.state)).filter(({ check, checkDigest }) =>
    check && (task.state.trusted || task.session.store.latest("approval", checkDigest))
  );
  if (gates.length === 0 && !setUp && !isLargeCheckout(task.state.worktree)) return;
  startChore(task, "base", (beside) => checkBase(beside, facts, gates, setUp));
}

/** The commit is not there yet. Most of a checkout and its packages are the same for the last one. */
export function besideWorker(task: Task, facts: Facts): void {
  const { syncing, worktree, corner } = task.state;
  const lacksSpare = isLargeCheckout(worktree) && listFolder(shelfOf(corner)).length === 0;
  if (syncing || !(lacksSpare || Packages.areWanted(task))) return;
  startChore(task, "ready", async (beside) => {
    const { head } = facts.snapshot;
    if (Packages.areWanted(task)) {
      await inRoom(
        beside,
        facts,
        async ({ room }) => await prepareCopy(beside, head, await room.prepare(head)),
      );
    }
    // What could not be copied is installed, and no check has to wait for that.
    await prepareCopy(beside, head);
  });
}

export function reviewAndProve(task: Task, facts: Facts): Promise<void> {
  const ready = Promise.withResolvers<void>();
  const reviewed = review(task, facts, ready.resolve).finally(ready.resolve);
  startChore(task, "proof", async (beside) => {
    // The reviewer's set-up may fill the same database as the room's.
    if (!task.settings.worktree.setup.every(onlyInstalls)) await ready.promise;
    await proveWhole(beside, facts, reviewed);
  }, { mustFinish: true });
  return reviewed;
}
