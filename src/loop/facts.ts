import type { GateInputs } from "../gates/inputs.ts";
import type { RedCause } from "../gates/red_cause.ts";
import { type Ledger, readLedger, standingGates } from "../gates/status.ts";
import { oah } from "../platform/advice.ts";
import type { Config } from "../platform/config.ts";
import { type Checked, checked, type Refusal, refuse } from "../platform/errors.ts";
import { checkSize, exists, MAX_INPUT_BYTES, stat } from "../platform/files.ts";
import type { Change } from "../platform/git.ts";
import { ledgerFile, packetFile } from "../platform/paths.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { among } from "../platform/text.ts";
import { type Survey, survey } from "../task/content.ts";
import { readPacket } from "../task/intent.ts";
import type { Packet } from "../task/packet.ts";
import { type Recording, setRecordApart } from "../task/record_state.ts";
import { findOutOfScope, guardedWith } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { lookupEnv } from "../worktree/environment.ts";
import { isRebasing, needsSetup, unresolvedFiles } from "../worktree/pending.ts";
import { whyMissing } from "../worktree/places.ts";
import { type Behaviour, modesOf } from "./mode.ts";

/** What is recorded about a task, and what is in its worktree right now. */
export interface Facts extends GateInputs, Recording {
  state: TaskState;
  modes: Behaviour[];
  now: number;
  settings: Config;
  baseSettings: Config;
  packet: Checked<Packet>;
  ledger: Checked<Ledger>;
  outOfScope: string[];
  /** Those of `outOfScope` that no wider scope would cover. */
  guarded: string[];
  needsSetup: boolean;
  /** The worktree is not on the task's branch, and there is no such branch. */
  isBranchGone?: boolean;
  /** Null unless a rebase is under way. */
  rebase: { unresolved: string[] } | null;
  /** What is wrong with the standing gates as the base has them, which no change in the worktree can mend. */
  baseProblem: Refusal | null;
  /** How a person starts the app, where a gate waits for their look. */
  startCommand?: string | null;
  /** Why each standing gate that fails before the work does so, by its digest. */
  redCauses?: Record<string, RedCause>;
}

/** A task that has ended, or has no worktree to look into. */
export interface BareFacts {
  state: TaskState;
  modes: Behaviour[];
  snapshot: null;
}

export const bareFacts = async (state: TaskState): Promise<BareFacts> => (
  { state, modes: await modesOf(state), snapshot: null }
);

/** Mostly the files are as last committed, and git need not be asked again. */
async function surveyOf({ git, state: { lastCommit } }: Task, looking: Promise<Snapshot>): Promise<Survey> {
  const snapshot = await looking;
  const isAsCommitted = snapshot.dirty.length === 0 && snapshot.head === lastCommit?.head;
  return (isAsCommitted && lastCommit.clean) || await survey(git, snapshot);
}

async function changesOf({ git, state: { base, lastCommit } }: Task, tree: string): Promise<Change[]> {
  const known = tree === lastCommit?.head && lastCommit.diff;
  return known && known.base === base ? [...known.changes] : await git.changes(base, tree);
}

async function gateInputsOf(
  task: Task,
  looking: Promise<Snapshot>,
  surveying: Promise<Survey>,
): Promise<GateInputs> {
  const [snapshot, env, { content }] = await Promise.all([
    looking,
    Promise.try(lookupEnv, task),
    surveying,
  ]);
  return { snapshot, env, content };
}

async function compare(task: Task, looking: Promise<Snapshot>, surveying: Promise<Survey>) {
  const [snapshot, { state }] = [await looking, task];
  const conflict = state.syncing?.conflict;
  const rebasing = isRebasing(state.worktree);
  const [all, { wiki }, setup, unresolved] = await Promise.all([
    changesOf(task, snapshot.tree),
    surveying,
    needsSetup(task, snapshot),
    rebasing && conflict ? unresolvedFiles(task.git, conflict, snapshot) : [],
  ]);
  const { changes, recordBlob } = setRecordApart(state, all);
  const isGuarded = guardedWith(wiki, state.adjustments.frozen?.paths ?? []);
  // Where the index is as the disk, `changes` tells all, as after the undo of something that was committed.
  const isUnlikeDisk = among([...snapshot.unstaged, ...snapshot.untracked]);
  const staged = snapshot.staged.filter((path) => path !== state.record.path && isUnlikeDisk(path));
  const outOfScope = findOutOfScope(state, changes, staged, isGuarded);
  return {
    changes,
    recordBlob,
    needsSetup: setup,
    isBranchGone: state.branch !== null && snapshot.branch !== state.branch &&
      await task.git.commitOf(`refs/heads/${state.branch}`) === null,
    outOfScope,
    guarded: outOfScope.filter(isGuarded),
    rebase: rebasing ? { unresolved } : null,
  };
}

/** One that is merely past its limit is a fact like another. This much would keep git busy for minutes first. */
function refuseHugePaperwork({ name, worktree }: TaskState): void {
  for (const path of [packetFile(name), ledgerFile(name)]) {
    const size = stat(`${worktree}/${path}`)?.size ?? 0;
    if (size > 32 * MAX_INPUT_BYTES) checkSize(size, `${worktree}/${path}`);
  }
}

/** `known` is a snapshot that still holds. */
export async function observe(task: Task, known?: Snapshot): Promise<Facts | BareFacts> {
  const { state } = task;
  if (state.ending || !state.prepared || !exists(`${state.worktree}/.git`)) return await bareFacts(state);
  refuseHugePaperwork(state);
  const looking = Promise.resolve(state.settingUp?.before ?? known ?? task.snapshot());
  // Whatever needs no snapshot is done while git looks at the files.
  if (state.lastCommit) changesOf(task, state.lastCommit.head).catch(() => {});
  const surveying = surveyOf(task, looking);
  const readingInputs = gateInputsOf(task, looking, surveying);
  const [gateInputs, compared, packet, ledger, modes] = await Promise.all([
    readingInputs,
    compare(task, looking, surveying),
    readPacket(task),
    readLedger(task, readingInputs),
    modesOf(state),
  ]);
  const standing = ledger.problem && !state.rules.fromCheckout
    ? await checked(() => standingGates(state))
    : null;
  const facts: Facts = {
    ...gateInputs,
    ...compared,
    state,
    modes,
    settings: task.settings,
    baseSettings: task.baseSettings,
    packet,
    ledger,
    baseProblem: standing?.problem ?? null,
    now: Date.now(),
  };
  if (ledger.value?.gates.some(({ state }) => state === "unattested")) {
    facts.startCommand = (await import("../proof/pages.ts")).startCommandIn(state.worktree);
  }
  const red = ledger.value?.gates.filter(({ gate, state }) => gate.standing && state === "failed") ?? [];
  if (!state.started && red.length > 0) {
    facts.redCauses = await (await import("../gates/difference.ts")).redCausesOf(task, red);
  }
  for (const { observe } of modes) Object.assign(facts, await observe?.(task, facts));
  return facts;
}

/** For commands that need the worktree. */
export async function observeWork(task: Task): Promise<Facts> {
  const facts = await observe(task);
  if (facts.snapshot) return facts;
  refuseIfEnded(task);
  refuseMissing(task);
}

export function refuseMissing({ state, name }: Task): never {
  const next = state.own
    ? oah`resume ${name}`
    : oah`release ${name} --abandon --force`.after("To drop the task:");
  refuse("OAH_WORKTREE_MISSING", whyMissing(state), { next });
}

export function refuseIfEnded({ state: { name, ending } }: Task): void {
  if (ending) refuse("OAH_TASK_CLOSED", `${name} is already ${ending.how}.`);
}
