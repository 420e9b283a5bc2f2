import { takeCheckSlot } from "../../gates/run.ts";
import { unfinished } from "../../gates/runner.ts";
import { refuse } from "../../platform/errors.ts";
import { bothOutputs, captureProgram } from "../../platform/process.ts";
import { findShell } from "../../platform/programs.ts";
import { masker } from "../../platform/secrets.ts";
import type { Snapshot } from "../../platform/snapshot.ts";
import { capped, lastLines, linesOf, oneLine, withoutColour } from "../../platform/text.ts";
import { endOrphans } from "../../task/process_marks.ts";
import type { Task } from "../../task/task.ts";
import { beginCommand, endCheck } from "../../worktree/commands.ts";
import { worktreeEnv } from "../../worktree/environment.ts";
import { withNet } from "../../worktree/net/net.ts";
import { withoutPush } from "../../worktree/no_push.ts";
import { overwrite } from "../../worktree/overwrite.ts";
import { type Effect, weigh } from "./noise.ts";
import type { Comparison } from "./state.ts";

/** Digits inside a word, as in `p95`, are part of a name. */
const NUMBER = /(?<![\p{L}\d._])[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/giu;
const MAX_LINE = 400;

export interface Reading {
  value: number;
  /** The line without its number. If that changes, so may the unit. */
  shape: string;
}

/** The one number on the last line, or why there is none. */
export function readNumber(stdout: string): Reading | string {
  const line = oneLine(linesOf(withoutColour(stdout).trimEnd()).at(-1)!);
  if (!line) return "it printed nothing";
  if (line.length > MAX_LINE) return `its last line is longer than ${MAX_LINE} characters`;
  const numbers = line.match(NUMBER) ?? [];
  const value = Number(numbers[0]);
  return numbers.length === 1 && Number.isFinite(value)
    ? { value, shape: line.replace(NUMBER, "#") }
    : `its last line must hold exactly one number, and is: ${line}`;
}

/** The present files, but with `paths` as they are in `tree`. */
interface Earlier {
  tree: string;
  paths: string[];
}

function unmeasurable(task: Task, why: string, output = ""): never {
  const mask = masker(task.session.env);
  refuse("OAH_OPTIMIZE_UNMEASURABLE", `The measuring command gave no number: ${mask(why)}.`, {
    details: lastLines(mask(output), 8),
  });
}

async function runCommand(task: Task): Promise<Reading> {
  const { session, state } = task;
  const { aim, base } = state.experiments!;
  const totalMs = task.baseSettings.gates.check_timeout * 1000;
  // Python trusts a cached module of the same size and second, which a swap of files can leave.
  const env = { ...await withoutPush(session, worktreeEnv(task)), PYTHONDONTWRITEBYTECODE: "1" };
  const argv = [findShell(session), "-c", aim.command];
  const result = await withNet(
    task,
    { kind: "check", label: "the measuring command" },
    (traced) => captureProgram(session, { argv, cwd: state.worktree, env: { ...env, ...traced }, totalMs }),
  );
  const reading = unfinished(result, totalMs)?.why ??
    (result.ok ? readNumber(result.stdout) : `it exited with ${result.code}`);
  if (typeof reading === "string") unmeasurable(task, reading, bothOutputs(result));
  if (base && reading.shape !== base.shape) {
    unmeasurable(task, `its last line read "${base.shape}" on the base, and now reads "${reading.shape}"`);
  }
  return reading;
}

/** One run. It counts as a check, so what it leaves is taken away and a crash restores `now`. */
async function sample(task: Task, now: Snapshot, earlier?: Earlier): Promise<Reading> {
  beginCommand(task, "check", now);
  const since = Date.now();
  if (earlier) await overwrite(task, earlier.tree, earlier.paths);
  const running = runCommand(task);
  await running.catch(() => {});
  // A process that one side left running would slow the other.
  await endOrphans(task, since);
  if (earlier) await overwrite(task, now.tree, earlier.paths);
  const { rewritten } = await endCheck(task, now);
  const reading = await running;
  if (rewritten.length > 0) unmeasurable(task, `it rewrote ${capped(rewritten, 6).join(", ")}`);
  return reading;
}

/** Other tasks' checks would disturb the runs, so these take their turn like a gate. */
async function measuring<T>(task: Task, label: string, work: () => Promise<T>): Promise<T> {
  using _slot = await takeCheckSlot(task);
  task.session.report({ kind: "doing", text: label, spend: task.state.spend });
  const since = Date.now();
  try {
    return await work();
  } finally {
    task.record({ type: "measured", ms: Date.now() - since });
  }
}

export function measureAlone(task: Task, now: Snapshot): Promise<{ values: number[]; shape: string }> {
  return measuring(task, "measure the base", async () => {
    const readings: Reading[] = [];
    while (readings.length < task.state.experiments!.aim.repeats) readings.push(await sample(task, now));
    const { shape } = readings[0]!;
    const other = readings.find((reading) => reading.shape !== shape);
    if (other) unmeasurable(task, `its last line read "${shape}" once, and "${other.shape}" another time`);
    return { values: readings.map(({ value }) => value), shape };
  });
}

/** Both sides are run afresh and in turns, so a machine that gets faster or slower favours neither. */
export function compare(
  task: Task,
  label: string,
  now: Snapshot,
  earlier: Earlier,
): Promise<{ comparison: Comparison; finding: Effect }> {
  return measuring(task, label, async () => {
    const comparison: Comparison = { before: [], after: [] };
    for (let pair = 0;; pair++) {
      for (const side of pair % 2 === 0 ? ["after", "before"] as const : ["before", "after"] as const) {
        comparison[side].push((await sample(task, now, side === "before" ? earlier : undefined)).value);
      }
      const finding = weigh(comparison, task.state.experiments!.aim);
      if (finding) return { comparison, finding };
    }
  });
}
