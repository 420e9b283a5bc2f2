import { join } from "pathe";
import type { Context } from "../platform/context.ts";
import { bothOutputs, type Captured, captureProgram } from "../platform/process.ts";
import { findShell } from "../platform/programs.ts";
import { duration, withoutColour } from "../platform/text.ts";
import type { Outcome } from "../task/events.ts";
import { MATCH_TIMEOUT_MS, meetsExpectation } from "./expectation.ts";
import type { Check } from "./ledger.ts";

export interface Verdict {
  outcome: Outcome;
  why: string;
  output: string;
  ms: number;
  /** It failed for a cause that is no assertion: its program or its folder is missing, or it rewrote files. */
  isInconclusive?: boolean;
  /** Its program or its folder is missing. */
  isUnstarted?: boolean;
}

/** `context.cwd` is the worktree's root, and `context.env` the check's whole environment. */
export type Runner = (context: Context, check: Check, totalMs: number) => Promise<Verdict>;

export function verdictOn(result: Captured, outcome: Outcome, why = ""): Verdict {
  return { outcome, why, output: withoutColour(bothOutputs(result)), ms: result.ms };
}

/** The verdict on a check that did not reach its end, or null if it did. */
export function unfinished(result: Captured, totalMs: number): Verdict | null {
  if (result.ended === "timeout") {
    return verdictOn(result, "timeout", `no result within ${duration(totalMs)}`);
  }
  return result.ended === "unstarted" ? verdictOn(result, "unrunnable", "it could not be started") : null;
}

/** A shell exits with 126 or 127 where it cannot start the program. */
export const couldNotStart = (code: number | null): boolean => code === 126 || code === 127;

export const failedWith = (result: Captured, code: number | null): Verdict => (
  {
    ...verdictOn(result, "failed", `exit ${code}`),
    ...couldNotStart(code) && { isInconclusive: true, isUnstarted: true },
  }
);

/** The verdict on a check that exited with 0. */
export async function byExpectation(result: Captured, expect: string | null): Promise<Verdict> {
  const output = bothOutputs(result);
  const isAboutColour = /\\(?:x1b|u001b|u\{1b\})/i.test(expect ?? "");
  const matched = expect === null ||
    await meetsExpectation(expect, isAboutColour ? output : withoutColour(output));
  if (matched === null) {
    return verdictOn(result, "unrunnable", `EXPECT took over ${duration(MATCH_TIMEOUT_MS)} to match`);
  }
  return matched ? verdictOn(result, "passed") : verdictOn(result, "failed", `the output lacks ${expect}`);
}

/** `prefix` puts the shell inside a barrier. */
export async function builtinRunner(
  context: Context,
  { command, expect, cwd }: Check,
  totalMs: number,
  prefix: string[] = [],
): Promise<Verdict> {
  const argv = [...prefix, findShell(context), "-c", command];
  const result = await captureProgram(context, {
    argv,
    cwd: join(context.cwd, cwd ?? ""),
    env: context.env,
    totalMs,
  });
  const cut = unfinished(result, totalMs);
  if (cut) return cut;
  return result.ok ? await byExpectation(result, expect) : failedWith(result, result.code);
}
