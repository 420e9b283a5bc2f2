import type { Ground } from "../gates/inputs.ts";
import { type Ledger, readLedger } from "../gates/status.ts";
import type { Config } from "../platform/config.ts";
import { type Checked, refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import type { Change } from "../platform/git.ts";
import { isRebasing, unresolvedFiles } from "../task/base.ts";
import { contentOf } from "../task/content.ts";
import { worktreeEnv } from "../task/environment.ts";
import { readPacket } from "../task/intent.ts";
import type { Packet } from "../task/packet.ts";
import { findStrays } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { needsSetup } from "../task/worktree.ts";

/** What is recorded about a task, and what is in its worktree right now. */
export interface Facts extends Ground {
  state: TaskState;
  now: number;
  settings: Config;
  judging: Config;
  packet: Checked<Packet>;
  ledger: Checked<Ledger>;
  /** From the base to the files on disk. */
  changes: Change[];
  strays: string[];
  needsSetup: boolean;
  /** Null unless a rebase is under way. */
  rebase: { unresolved: string[] } | null;
}

/** A task that has ended, or has no worktree to look into. */
export interface BareFacts {
  state: TaskState;
  snapshot: null;
}

export async function observe(task: Task): Promise<Facts | BareFacts> {
  const { state } = task;
  if (state.ending || !state.prepared || !exists(`${state.worktree}/.git`)) return { state, snapshot: null };
  // Whatever needs no snapshot is done while git looks at the files.
  const looking = task.snapshot();
  const [env, { settings, judging }, reading] = [worktreeEnv(task), task, readPacket(task)];
  const snapshot = await looking;
  const conflict = state.syncing?.conflict;
  const rebasing = isRebasing(state.worktree);
  const [content, changes, packet, setup, unresolved] = await Promise.all([
    contentOf(task.git, snapshot),
    task.git.changes(state.base, snapshot.tree),
    reading,
    needsSetup(task, snapshot),
    rebasing && conflict ? unresolvedFiles(task.git, conflict, snapshot) : [],
  ]);
  const ground = { snapshot, content, env };
  return {
    ...ground,
    ...{ state, settings, judging, packet, changes, now: Date.now(), needsSetup: setup },
    ledger: await readLedger(task, ground),
    strays: findStrays(state, changes, snapshot.staged),
    rebase: rebasing ? { unresolved } : null,
  };
}

/** For commands that need the worktree. */
export async function observeWork(task: Task): Promise<Facts> {
  const facts = await observe(task);
  if (facts.snapshot) return facts;
  refuseIfEnded(task);
  refuse("OAH_WORKTREE_MISSING", `${task.state.worktree} is not there.`, { next: `oah resume ${task.name}` });
}

export function refuseIfEnded({ state: { name, ending } }: Task): void {
  if (ending) refuse("OAH_TASK_CLOSED", `${name} is already ${ending.how}.`);
}
