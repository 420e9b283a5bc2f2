// Proves a commit with the code that proves a task's, in a room and a store that last for this command only.
import { allow } from "../gates/consent.ts";
import type { GateInputs } from "../gates/inputs.ts";
import { addKnown } from "../gates/known.ts";
import type { Gate } from "../gates/ledger.ts";
import { timeLimitOf } from "../gates/run.ts";
import { type GateStatus, isSettled, statusOf } from "../gates/status.ts";
import { oah } from "../platform/advice.ts";
import type { Config } from "../platform/config.ts";
import type { Progress } from "../platform/context.ts";
import { checked, insist } from "../platform/errors.ts";
import { scratchFolder } from "../platform/files.ts";
import type { Session } from "../platform/repository.ts";
import { masker } from "../platform/secrets.ts";
import { realPath } from "../platform/site.ts";
import { Store } from "../platform/store.ts";
import type { Rules } from "../task/events.ts";
import type { NewTestsRun } from "../task/proof_state.ts";
import { Task } from "../task/task.ts";
import { lookupEnv } from "../worktree/environment.ts";
import { cornerOf } from "../worktree/corner.ts";
import { removeWorktree } from "../worktree/records.ts";
import { checkInRoom } from "./gates.ts";
import { mutate } from "./mutation.ts";
import { probe } from "./probes.ts";
import { CleanRoom, roomsIn } from "./room.ts";
import type { Proving } from "./trial.ts";
import type { Mutants } from "./verdict.ts";

/** Through these files a step talks to the runner. A check is the branch's code, and gets no say there. */
const RUNNER_FILES = /^GITHUB_(OUTPUT|STEP_SUMMARY|ENV|PATH|STATE)$/;

interface Subject {
  base: string;
  /** Where the branch left the base. */
  fork: string;
  head: string;
  rules: Rules;
  content: string;
}

/** What a receipt says is proven, and how its author tried that. */
export interface Claim extends Pick<Proving, "from" | "scope" | "fix"> {
  gates: Gate[];
}

export interface Rerun {
  /** In the order of the gates. */
  statuses: GateStatus[];
  /** Empty unless every gate passed. */
  runs: NewTestsRun[];
  mutants: Mutants;
}

interface Due {
  gate: Gate;
  /** Above 0, the tests that fail where the branch began may fail on the head too. */
  known: number;
}

class CommitTask extends Task {
  /** Both runners read a ledger alike, and a CI machine has only the built-in one. */
  override get baseSettings(): Config {
    const config = super.baseSettings;
    return { ...config, gates: { ...config.gates, runner: "builtin" } };
  }

  /** Its store ends with this run. */
  protected override hold(): void {}
}

function openScratchTask(session: Session, { base, head, rules, content }: Subject, folder: string): Task {
  const env = Object.fromEntries(Object.entries(session.env).filter(([name]) => !RUNNER_FILES.test(name)));
  // A task's other notices name commands and folders that do not outlast this run.
  const report = (progress: Progress) =>
    (progress.kind === "notice" && progress.code !== "OAH_WORK_VANISHED") || session.report(progress);
  const store = new Store(null, masker(env));
  const task = new CommitTask({ ...session, env, report, stateDir: folder, store }, "ci");
  task.record({
    type: "opened",
    origin: {
      ...{
        name: "ci",
        request: null,
        own: false,
        checkout: session.root,
        worktree: session.root,
        branch: null,
      },
      ...{ target: { remote: null, branch: "" }, base, start: head, rules, settings: rules.config },
      ...{ kept: {}, content, remarks: [] },
    },
  }, { type: "adopted", author: null, content, commits: [] });
  return task;
}

async function proveIn(
  task: Task,
  room: CleanRoom,
  inputs: GateInputs,
  { head, fork }: Subject,
  due: Due[],
  claim: Claim | null,
): Promise<Rerun> {
  const gates = due.map(({ gate }) => gate);
  for (const { gate } of due.filter(({ gate, known }) => gate.standing && known > 0)) {
    const { problem } = await checked(() => room.checkOut(fork));
    if (!problem) addKnown(task.session.store, await room.run(gate, timeLimitOf(task, gate)));
  }
  const { problem } = await checked(() => room.checkOut(head));
  const next = oah`ci check --gates`.after(
    "Correct the cause, or install what [worktree] setup needs in a step before:",
  );
  insist(problem && { ...problem, next });
  // Asking for the gates to be run is the consent, and it ends with this store. So would any lesson.
  for (const gate of gates) allow(task, gate);
  task.record({ type: "red-adopted", gates: gates.map(({ digest }) => digest) });
  await checkInRoom(task, room, { inputs, head }, gates);
  const statuses = await Promise.all(gates.map((gate) => statusOf(task, gate, inputs)));
  if (!claim || !statuses.every(isSettled)) return { statuses, runs: [], mutants: null };
  const passed = statuses.map(({ gate, evidence }) => ({
    gate,
    evidence: evidence!,
    mustFail: claim.gates.includes(gate),
  }));
  const proving = { ...claim, task, room, inputs, head, gates: passed, changesTests: [] };
  const { newTests: runs } = await probe(proving, false);
  const decides = runs.some(({ verdict }) => verdict === "missing");
  return { statuses, runs, mutants: decides ? await mutate(proving, true) : null };
}

/** What `gates` show on exactly the head, after the base's set-up. The caller's checkout is not touched. */
export async function proveCommit(
  session: Session,
  subject: Subject,
  gates: Due[],
  claim: Claim | null,
): Promise<Rerun> {
  if (gates.length === 0) return { statuses: [], runs: [], mutants: null };
  return await inScratchRoom(
    session,
    subject,
    (task, room, inputs) => proveIn(task, room, inputs, subject, gates, claim),
  );
}

/** Gives `act` an empty room, and a task that stands for the subject. Both are gone afterwards. */
export async function inScratchRoom<T>(
  session: Session,
  subject: Subject,
  act: (task: Task, room: CleanRoom, inputs: GateInputs) => Promise<T>,
): Promise<T> {
  using scratch = scratchFolder(`${await cornerOf(session)}/reviews`);
  const task = openScratchTask(session, subject, realPath(scratch.path));
  const { head, content } = subject;
  const snapshot = { ...await task.snapshot(), head, tree: head, submoduleTrees: [] };
  await using room = await CleanRoom.enter(task, snapshot, roomsIn(scratch.path));
  try {
    return await act(task, room, { snapshot, content, env: lookupEnv(task) });
  } finally {
    await removeWorktree(task.session, room.folder);
  }
}
