import { join } from "pathe";
import type { Env } from "../platform/context.ts";
import { stat } from "../platform/files.ts";
import { lockAny } from "../platform/locks.ts";
import { maskedEnd } from "../platform/secrets.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { capped, duration, unique } from "../platform/text.ts";
import { contentOf } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { beginCommand, endCheck } from "../worktree/commands.ts";
import { sparingCopies } from "../worktree/copies.ts";
import { withNet } from "../worktree/net/net.ts";
import { withoutPush } from "../worktree/no_push.ts";
import { evidenceKey, type GateInputs } from "./inputs.ts";
import type { Gate } from "./ledger.ts";
import { builtinRunner, type Verdict } from "./runner.ts";
import { failureSignature } from "./signature.ts";
import { type Evidence, statusOf } from "./status.ts";
import { unlazyRunner } from "./unlazy.ts";

export interface CheckOptions {
  /** Ignore stored evidence. */
  rerun?: boolean;
  timeoutSeconds?: number;
}

async function groundAt(task: Task, snapshot: Snapshot, env: Env): Promise<GateInputs> {
  return { snapshot, env, content: await contentOf(task.git, snapshot) };
}

async function runOnce(task: Task, gate: Gate, gateInputs: GateInputs, env: Env, options: CheckOptions) {
  const check = gate.check!;
  const { worktree } = task.state;
  const { runner, check_timeout } = task.baseSettings.gates;
  const totalMs = (options.timeoutSeconds ?? check.timeoutSeconds ?? check_timeout) * 1000;
  const run = runner === "unlazy" ? unlazyRunner : builtinRunner;
  const start = (traced: Env) =>
    run({ ...task.session, cwd: worktree, env: { ...env, ...traced } }, check, totalMs);
  beginCommand(task, "check", gateInputs.snapshot);
  const attempt: Promise<Verdict> = stat(join(worktree, check.cwd ?? ""))?.isDirectory
    ? sparingCopies(task, () => withNet(task, { kind: "check", label: `gate ${gate.ref}` }, start))
    : Promise.resolve({
      outcome: "failed",
      why: `the folder ${check.cwd} does not exist`,
      output: "",
      ms: 0,
      isInconclusive: true,
    });
  // Also an interrupted check is cleaned up after.
  await attempt.catch(() => {});
  const { after, rewritten } = await endCheck(task, gateInputs.snapshot);
  const verdict = await attempt;
  const why = `it rewrote tracked files: ${capped(rewritten, 6).join(", ")}`;
  return {
    verdict: rewritten.length > 0
      ? { ...verdict, outcome: "failed" as const, why, isInconclusive: true }
      : verdict,
    gateInputs: await groundAt(task, after, gateInputs.env),
    rewrote: rewritten.length > 0,
  };
}

async function runGate(
  task: Task,
  gate: Gate,
  key: string,
  gateInputs: GateInputs,
  env: Env,
  options: CheckOptions,
) {
  const { session } = task;
  const label = `gate ${gate.ref}: ${gate.title}`;
  session.report({ kind: "doing", text: label, spend: task.state.spend });
  const first = await runOnce(task, gate, gateInputs, env, options);
  const again = gate.standing && first.verdict.outcome === "failed" && !first.rewrote;
  const last = again ? await runOnce(task, gate, first.gateInputs, env, options) : first;
  const { outcome, why, output, ms, isInconclusive } = last.verdict;
  const flaky = again && outcome === "passed";
  const kept = maskedEnd(output, session.env);
  const signature = await failureSignature(why, kept, session.env.TMPDIR);
  const evidence: Evidence = {
    type: "evidence",
    outcome,
    why,
    output: kept,
    ms,
    flaky,
    signature,
    isInconclusive,
  };
  // A check may write to its own ignored inputs, such as caches; that must not void what it showed.
  const keys = unique([key, await evidenceKey(task, gate, last.gateInputs)]);
  session.store.transact(() => {
    for (const each of keys) session.store.append(evidence, { key: each });
    task.record({
      type: "gate-ran",
      gate: gate.digest,
      ref: gate.ref,
      outcome,
      ms: ms + (again ? first.verdict.ms : 0),
    });
  });
  const isBeforeWork = gateInputs.content === task.state.content && !task.state.started;
  if (outcome === "failed" && !isBeforeWork && !task.state.redAdopted.includes(gate.digest)) {
    const { recordFailedGate } = await import("../lessons/from_checks.ts");
    await recordFailedGate(task, {
      ...gate,
      check: gate.check!,
      why,
      output: kept,
      tree: gateInputs.snapshot.tree,
    });
  }
  const result = outcome === "passed"
    ? "passed"
    : `${outcome === "failed" ? "failed" : "could not run"}, ${why}`;
  const when = isBeforeWork ? " before the work" : "";
  session.report({
    kind: "did",
    ok: outcome === "passed",
    text: `${label}${when}: ${result} (${duration(ms)})`,
  });
  if (flaky) {
    task.notice(
      "OAH_GATE_FLAKY",
      `${gate.ref} is flaky: it failed (${first.verdict.why}), then passed on the same files. ` +
        `It counts as met. To try it again: oah gates check ${task.name} --rerun`,
    );
  }
  return last.gateInputs;
}

/** Checks run `[gates] jobs` at a time in a repository. */
export async function takeCheckSlot(
  { session, settings }: Task,
): Promise<{ lock: Disposable; waited: boolean }> {
  const slots = Array.from(
    { length: settings.gates.jobs },
    (_, n) => `${session.stateDir}/locks/gates-${n}.lock`,
  );
  let waited = false;
  const lock = await lockAny(slots, session.signal, () => {
    waited = true;
    session.report({ kind: "doing", text: "waiting for another task's checks" });
  });
  return { lock, waited };
}

/** Runs those of the approved `gates` that have no verdict for the present inputs, in order. */
export async function checkGates(
  task: Task,
  gates: Gate[],
  seen: GateInputs,
  options: CheckOptions = {},
): Promise<void> {
  const { session } = task;
  const { lock, waited } = await takeCheckSlot(task);
  using _slot = lock;
  let gateInputs = waited ? await groundAt(task, await task.snapshot(), seen.env) : seen;
  const env = await withoutPush(session, gateInputs.env);
  for (const gate of gates) {
    const { state, key } = await statusOf(task, gate, gateInputs);
    const hasVerdict = state === "met" || state === "failed";
    const due = state === "unrun" || state === "timeout" || state === "unrunnable" ||
      (hasVerdict && options.rerun);
    if (gate.check && due) gateInputs = await runGate(task, gate, key, gateInputs, env, options);
  }
}
