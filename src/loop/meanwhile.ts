// What is done beside the planner, a worker and the reviewer.
import type { Gate } from "../gates/ledger.ts";
import { standingGates } from "../gates/status.ts";
import { stat } from "../platform/files.ts";
import { gitFolder } from "../platform/snapshot.ts";
import { checkInRoom } from "../proof/gates.ts";
import { prepareCopy } from "../review/set_up.ts";
import type { Task } from "../task/task.ts";
import { lookupEnv } from "../worktree/environment.ts";
import { Packages } from "../worktree/packages.ts";
import { beginSetUp } from "../worktree/set_up.ts";
import { startChore } from "./chores.ts";
import type { Facts } from "./facts.ts";
import { inRoom, proveWhole } from "./prove.ts";

/** About 2,000 files. A smaller checkout is written in no time. */
const LARGE_INDEX_BYTES = 200 << 10;

async function checkBase(
  task: Task,
  facts: Facts,
  gates: Gate[],
  setUp: Promise<void> | null,
): Promise<void> {
  // Only installs run beside the worktree's set-up. Two migrations of one database would get in each other's way.
  if (Packages.areWanted(task) || isLarge(task)) {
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

const isLarge = ({ state }: Task): boolean =>
  (stat(`${gitFolder(state.worktree)}/index`)?.size ?? 0) > LARGE_INDEX_BYTES;

export async function besidePlanner(task: Task, facts: Facts): Promise<void> {
  const { started, settingUp } = task.state;
  if (started || settingUp) return;
  const finish = facts.needsSetup ? await beginSetUp(task, facts.snapshot, true) : null;
  const setUp = finish && startChore(task, "set-up", finish, { mustFinish: true });
  // Those that the user has approved, or will by `--yes`.
  const gates = (await standingGates(task.state)).filter(({ check, checkDigest }) =>
    check && (task.state.trusted || task.session.store.latest("approval", checkDigest))
  );
  if (gates.length === 0 && !setUp && !isLarge(task)) return;
  startChore(task, "base", (beside) => checkBase(beside, facts, gates, setUp));
}

/** The commit is not there yet. Most of a checkout and its packages are the same for the last one. */
export function besideWorker(task: Task, facts: Facts): void {
  const wantsPackages = Packages.areWanted(task);
  if (task.state.syncing || !(wantsPackages || isLarge(task))) return;
  startChore(task, "ready", async (beside) => {
    const { head } = facts.snapshot;
    await prepareCopy(beside, head);
    if (wantsPackages) await inRoom(beside, facts, ({ room }) => room.prepare(head));
  });
}

export function besideReviewer(task: Task, facts: Facts, reviewed: Promise<void>): void {
  startChore(task, "proof", (beside) => proveWhole(beside, facts, reviewed), { mustFinish: true });
}
