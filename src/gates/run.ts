// Running one gate's check, in a task's worktree or in the clean room, and recording what it showed.
import { join } from "pathe";
import type { Env } from "../platform/context.ts";
import { readText, remove, stat, writeText } from "../platform/files.ts";
import { lockAny } from "../platform/locks.ts";
import { endMarked } from "../platform/process_tree.ts";
import type { Session } from "../platform/repository.ts";
import { maskedEnd, masker } from "../platform/secrets.ts";
import { capped, duration, unique } from "../platform/text.ts";
import { MARK } from "../task/process_marks.ts";
import { Task } from "../task/task.ts";
import { worktreeEnv } from "../worktree/environment.ts";
import { withoutPush } from "../worktree/no_push.ts";
import type { GateInputs } from "./inputs.ts";
import { failsAsKnown } from "./known.ts";
import type { Gate } from "./ledger.ts";
import type { TestResults } from "./results.ts";
import { firstFailure } from "./results/gist.ts";
import { builtinRunner, type Verdict } from "./runner.ts";
import { failureSignature } from "./signature.ts";
import type { Evidence, GateStatus } from "./status.ts";
import { unlazyRunner } from "./unlazy.ts";

export interface CheckOptions {
  /** Ignore stored evidence. */
  rerun?: boolean;
  timeoutSeconds?: number;
  /** The caller has seen that the user allows these checks, though that may not be on record yet. */
  isTrusted?: boolean;
}

/** More failures than this are counted, but not named. */
const MAX_NAMES = 500;

export const timeLimitOf = (task: Task, { check }: Gate, { timeoutSeconds }: CheckOptions = {}): number =>
  (timeoutSeconds ?? check!.timeoutSeconds ?? task.baseSettings.gates.check_timeout) * 1000;

/** A check cannot push. It is told that it runs in CI, so that it starts its own server and uses none of the user's. */
export const checkEnv = async (task: Task, folder?: string): Promise<Env> =>
  await withoutPush(task.session, { ...worktreeEnv(task, folder), CI: "true" });

export function startCheck(task: Task, gate: Gate, cwd: string, env: Env, totalMs: number): Promise<Verdict> {
  const check = gate.check!;
  if (!stat(join(cwd, check.cwd ?? ""))?.isDirectory) {
    const why = `the folder ${check.cwd} does not exist`;
    return Promise.resolve({
      outcome: "failed",
      why,
      output: "",
      ms: 0,
      isInconclusive: true,
      isUnstarted: true,
    });
  }
  const runner = task.baseSettings.gates.runner === "unlazy" ? unlazyRunner : builtinRunner;
  return runner({ ...task.session, cwd, env }, check, totalMs);
}

function asStored(tests: TestResults, mask: (text: string) => string): TestResults {
  const kept = (names: string[]) => names.slice(0, MAX_NAMES).map((name) => mask(name).slice(0, 300));
  const isComplete = tests.isComplete && tests.failures.length <= MAX_NAMES;
  return { ...tests, failures: kept(tests.failures), skips: kept(tests.skips), isComplete };
}

/** What a run comes to. A check that rewrote tracked files, or that ran no test, has failed whatever its exit. */
export async function evidenceOf(
  { session: { env } }: Task,
  verdict: Verdict,
  tests: TestResults | null,
  rewritten: string[],
): Promise<Evidence> {
  const fault = rewritten.length > 0
    ? `it rewrote tracked files: ${capped(rewritten, 6).join(", ")}`
    : verdict.outcome === "passed" && tests && tests.passed + tests.failed === 0
    ? "it ran no test"
    : null;
  const { outcome, why, isInconclusive } = fault
    ? { outcome: "failed" as const, why: fault, isInconclusive: true }
    : verdict;
  const end = maskedEnd(verdict.output, env);
  // A long suite's failure may lie far above its end.
  const isLost = Boolean(tests?.failed) && firstFailure(end).length === 0;
  const output = isLost ? [...firstFailure(masker(env)(verdict.output)), "…", end].join("\n") : end;
  return {
    type: "evidence",
    outcome,
    why,
    output,
    ms: verdict.ms,
    flaky: false,
    signature: await failureSignature(why, output, env.TMPDIR),
    isInconclusive,
    isUnstarted: verdict.isUnstarted,
    tests: tests ? asStored(tests, masker(env)) : undefined,
  };
}

interface Place {
  isClean: boolean;
  /** The files that the gate runs on. */
  inputs: GateInputs;
  run(): Promise<Evidence>;
  /** What the evidence is stored under, once the check has run. */
  keys(): Promise<string[]> | string[];
}

export async function runGate(task: Task, gate: Gate, place: Place): Promise<void> {
  const { session } = task;
  const label = `gate ${gate.ref}: ${gate.title}`;
  session.report({ kind: "doing", text: label, spend: task.state.spend });
  const outcomeOf = (run: Evidence) => failsAsKnown(session.store, run) ? "passed" : run.outcome;
  const first = await place.run();
  const again = gate.standing && outcomeOf(first) === "failed" && !first.isInconclusive;
  const last = again ? await place.run() : first;
  const outcome = outcomeOf(last);
  const evidence = { ...last, flaky: again && outcome === "passed" };
  const keys = unique(await place.keys());
  session.store.transact(() => {
    for (const key of keys) session.store.append(evidence, { key });
    const ms = last.ms + (again ? first.ms : 0);
    task.record({ type: "gate-ran", gate: gate.digest, ref: gate.ref, outcome, ms, isClean: place.isClean });
  });
  const isBeforeWork = place.inputs.content === task.state.content && !task.state.started;
  if (outcome === "failed" && !isBeforeWork && !task.state.redAdopted.includes(gate.digest)) {
    const { recordFailedGate } = await import("../lessons/from_checks.ts");
    await recordFailedGate(task, { ...gate, ...last, check: gate.check!, tree: place.inputs.snapshot.tree });
  }
  const result = outcome === "passed"
    ? `passed${last.outcome === "passed" ? "" : ", apart from known failures"}`
    : `${outcome === "failed" ? "failed" : "could not run"}, ${last.why}`;
  const when = isBeforeWork ? " before the work" : place.isClean ? " in the clean room" : "";
  const text = `${label}${when}: ${result} (${duration(last.ms)})`;
  session.report({ kind: "did", ok: outcome === "passed", text });
  if (evidence.flaky) {
    task.notice(
      "OAH_GATE_FLAKY",
      `${gate.ref} is flaky: it failed (${first.why}), then passed on the same files. ` +
        `It counts as met. To try it again: oah gates check ${task.name} --rerun`,
    );
  }
}

/** Whether the check must run, where its present evidence would do otherwise. */
export const isDue = ({ gate, state, evidence }: GateStatus, { rerun, isTrusted }: CheckOptions): boolean =>
  gate.check !== null &&
  (["unrun", "timeout", "unrunnable"].includes(state) ||
    (isTrusted === true && state === "unapproved" && !evidence) ||
    (rerun === true && ["met", "failed"].includes(state)));

/**
 * Checks run `[gates] jobs` at a time in a repository. Each slot has a clean room. `mark` is on all that the caller will
 * start. A lock dies with its process, and a check does not, so whoever comes next ends what bears that mark.
 */
export async function takeCheckSlot(
  { session, settings }: Task,
  mark = session.env[MARK],
): Promise<Disposable & { slot: number; path: string; waited: boolean }> {
  const files = Array.from({ length: settings.gates.jobs }, (_, slot) => slotLock(session, slot));
  let waited = false;
  using held = new DisposableStack();
  const { path } = held.use(
    await lockAny(files, session.signal, () => {
      waited = true;
      session.report({ kind: "doing", text: "waiting for another task's checks" });
    }),
  );
  const note = `${path}.holder`;
  const [since, left] = readText(note)?.split(" ") ?? [];
  if (left) await endMarked(`${MARK}=${left}`, Number(since), session.platform);
  writeText(note, `${Date.now()} ${mark ?? ""}`);
  held.defer(() => remove(note));
  return Object.assign(held.move(), { slot: files.indexOf(path), path, waited });
}

export const slotLock = ({ stateDir }: Session, slot: number | string): string =>
  `${stateDir}/locks/gates-${slot}.lock`;
