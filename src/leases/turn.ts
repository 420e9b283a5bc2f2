import { sleep } from "../platform/context.ts";
import { checked, insist } from "../platform/errors.ts";
import { contentOf } from "../task/content.ts";
import type { Lease } from "../task/events.ts";
import { Task } from "../task/task.ts";
import { restartAt } from "../worktree/base.ts";
import { fetchTip } from "../worktree/target.ts";
import { holdLease, waitForTeammates } from "./holding.ts";
import { allLeases, describeLease, isLive, rivalsOf } from "./lease.ts";

const POLL_MS = 500;

export interface TurnOptions {
  /** Refuse instead of waiting when another task holds the paths. */
  noWait?: boolean;
}

/** Whether a task is still where it was opened, with no work in it that a newer base could disturb. */
export async function isUntouched(task: Task): Promise<boolean> {
  const { own, started, base, content } = task.state;
  if (!own || started) return false;
  const snapshot = await task.snapshot();
  return snapshot.head === base && await contentOf(task.git, snapshot) === content;
}

/**
 * A finished task has given up its lease, but cannot land while another holds its paths. So the wait goes
 * on until it has landed, for as long as its lease would have lasted.
 */
async function waitFor(task: Task, lease: Lease): Promise<void> {
  const { session } = task;
  const rival = new Task(session, lease.task);
  let [until, said] = [lease.expiresAt, ""];
  for (;;) {
    const { ending, finishedAt, lease: held } = rival.state;
    until = held?.expiresAt ?? until;
    const inTheWay = held ? rivalsOf(task.name, task.state.scope, [held]).length > 0 : finishedAt !== null;
    if (ending || !inTheWay || Date.now() >= until) return;
    const why = held
      ? describeLease(held, Date.now())
      : `${rival.name} is ready, and goes first: oah land ${rival.name}`;
    if (said !== (held ? "held" : "ready")) {
      session.report({ kind: "notice", code: "OAH_WAITING", text: why });
    }
    said = held ? "held" : "ready";
    await sleep(POLL_MS, session.signal);
  }
}

/** Takes or renews the lease. If the paths are held, waits, and then starts from the newest base. */
export async function takeTurn(task: Task, { noWait }: TurnOptions): Promise<void> {
  let waited = false;
  for (;;) {
    const { problem } = await checked(() => holdLease(task));
    if (!problem) break;
    if (noWait || problem.code !== "OAH_LEASE_CONFLICT") insist(problem);
    const rival = rivalsOf(task.name, task.state.scope, allLeases(task.session)).find((lease) =>
      isLive(lease, Date.now())
    );
    if (rival) {
      task.session.report({ kind: "doing", text: `waiting for ${rival.task}, which holds its paths` });
      await waitFor(task, rival);
    } else await waitForTeammates(task);
    waited = true;
  }
  if (!waited || !await isUntouched(task)) return;
  const tip = await fetchTip(task);
  if (tip !== task.state.base) await restartAt(task, tip);
}
