// A task's own gates in its worktree. That tells a worker soon what is left to do, and proves nothing.
import type { Env } from "../platform/context.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { contentOf } from "../task/content.ts";
import { Task } from "../task/task.ts";
import { beginCommand, endCheck } from "../worktree/commands.ts";
import { sparingCopies } from "../worktree/copies.ts";
import { withNet } from "../worktree/net/net.ts";
import { evidenceKey, type GateInputs } from "./inputs.ts";
import type { Gate } from "./ledger.ts";
import { readResults } from "./results.ts";
import {
  checkEnv,
  type CheckOptions,
  evidenceOf,
  isDue,
  runGate,
  startCheck,
  takeCheckSlot,
  timeLimitOf,
} from "./run.ts";
import { type Evidence, statusOf } from "./status.ts";

async function inputsAt(task: Task, snapshot: Snapshot, env: Env): Promise<GateInputs> {
  return { snapshot, env, content: await contentOf(task.git, snapshot) };
}

/** Runs those of the approved `gates` that have no verdict for the present inputs, in order. */
export async function checkGates(
  task: Task,
  gates: Gate[],
  seen: GateInputs,
  options: CheckOptions = {},
): Promise<void> {
  const { worktree } = task.state;
  using slot = await takeCheckSlot(task);
  let inputs = slot.waited ? await inputsAt(task, await task.snapshot(), seen.env) : seen;
  const env = await checkEnv(task);

  async function run(gate: Gate): Promise<Evidence> {
    const start = (traced: Env) =>
      startCheck(task, gate, worktree, { ...env, ...traced }, timeLimitOf(task, gate, options));
    beginCommand(task, "check", inputs.snapshot);
    const attempt = sparingCopies(
      task,
      () => withNet(task, { kind: "check", label: `gate ${gate.ref}` }, start),
    );
    // Also an interrupted check is cleaned up after.
    await attempt.catch(() => {});
    const { after, rewritten } = await endCheck(task, inputs.snapshot);
    const verdict = await attempt;
    inputs = await inputsAt(task, after, inputs.env);
    return await evidenceOf(task, verdict, readResults(verdict.output, worktree), rewritten);
  }

  for (const gate of gates) {
    const status = await statusOf(task, gate, inputs);
    if (!isDue(status, options)) continue;
    // A check may write to its own ignored inputs, such as caches; that must not void what it showed.
    const keys = async () => [status.key, await evidenceKey(task, gate, inputs)];
    await runGate(task, gate, { isClean: false, inputs, run: () => run(gate), keys });
  }
}
