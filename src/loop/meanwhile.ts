// What is done beside the planner, a worker and the reviewer.
import type { Gate } from "../gates/ledger.ts";
import { standingGates } from "../gates/status.ts";
import { listFolder } from "../platform/files.ts";
import { isLargeCheckout } from "../platform/snapshot.ts";
import { checkInRoom } from "../proof/gates.ts";
import { roomsIn } from "../proof/room.ts";
import { prepareCopy } from "../review/set_up.ts";
import { shelfOf } from "../review/spares.ts";
import type { Task } from "../task/task.ts";
import { lookupEnv } from "../worktree/environment.ts";
import { Packages } from "../worktree/packages.ts";
import { beginSetUp } from "../worktree/set_up.ts";
import { startChore } from "./chores.ts";
import type { Facts } from "./facts.ts";
import { inRoom, proveWhole } from "./prove.ts";

async function checkBase(
  task: Task,
  facts: Facts,
  gates: Gate[],
  setUp: Promise<void> | null,
): Promise<void> {
  // Only installs run beside the worktree's set-up. Two migrations of one database would get in each other's way.
  if (roomIsWorthPreparing(task)) {
    await inRoom(task, facts, ({ room, head }) => room.prepare(head));
  }
  // Evidence is stored under the program that a check starts, which set-up may install.
  await setUp;
  if (setUp && task.state.setUpAt === null) return;
  await inRoom(task, facts, async ({ room, head }) => {
    if (setUp) await room.checkOut(head);
    const inputs = { ...facts, env: lookupEnv(task) };
    await checkInRoom(task, room, { head, inputs }, gates, { isTrusted: true });
    room.handOver();
  });
}

/** Whether there is something to write or install in `folder` ahead of time. */
const isWorthPreparing = (task: Task, folder: string): boolean =>
  Packages.areWanted(task) || (isLargeCheckout(task.state.worktree) && listFolder(folder).length === 0);

const roomIsWorthPreparing = (task: Task): boolean => isWorthPreparing(task, roomsIn(task.state.corner));

export async function besidePlanner(task: Task, facts: Facts): Promise<void> {
  const { started, settingUp } = task.state;
  if (started || settingUp) return;
  const finish = facts.needsSetup ? await beginSetUp(task, facts.snapshot, true) : null;
  const setUp = finish && startChore(task, "set-up", finish, { mustFinish: true });
  // Those that the user has approved, or will by `--yes`.
  const gates = (await standingGates(task.state)).filter(({ check, checkDigest }) =>
    check && (task.state.trusted || task.session.store.latest("approval", checkDigest))
  );
  if (gates.length === 0 && !setUp && !roomIsWorthPreparing(task)) return;
  startChore(task, "base", (beside) => checkBase(beside, facts, gates, setUp));
}

/** The commit is not there yet. Most of a checkout and its packages are the same for the last one. */
export function besideWorker(task: Task, facts: Facts): void {
  if (task.state.syncing || !isWorthPreparing(task, shelfOf(task.state.corner))) return;
  startChore(task, "ready", async (beside) => {
    const { head } = facts.snapshot;
    await prepareCopy(beside, head);
    if (roomIsWorthPreparing(task)) await inRoom(beside, facts, ({ room }) => room.prepare(head));
  });
}

export function besideReviewer(task: Task, facts: Facts, reviewed: Promise<void>): void {
  startChore(task, "proof", (beside) => proveWhole(beside, facts, reviewed), { mustFinish: true });
}
