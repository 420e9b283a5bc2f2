import { CODES } from "../../platform/codes.ts";
import type { Env } from "../../platform/context.ts";
import { nextOf, refusalFrom, resultLines } from "../../platform/result.ts";
import { Printer } from "./printer.ts";
import type { Result } from "./result.ts";
import { isExact, writeExact } from "./write.ts";

/** Returns the exit code. */
export function printResult(printer: Printer, json: boolean, result: Result): number {
  const { data, success, refusal } = result;
  if (json) {
    const next = nextOf(result);
    const verdict = refusal
      ? { code: refusal.code, message: refusal.message, details: refusal.details ?? [] }
      : success;
    printer.json({ ok: !refusal, ...data, ...verdict, ...(next ? { next } : {}) }, isExact(result));
    if (refusal) printer.say([`${refusal.code}: ${refusal.message}`]);
  } else if (isExact(result)) {
    writeExact(result);
    if (refusal) printer.say(resultLines({ ...result, lines: [] }).refused);
  } else {
    const { shown, refused } = resultLines(result);
    printer.data("verbatim" in result ? result.lines!.flatMap((text) => text.split("\n")) : shown);
    if (refusal) printer.say(refused);
  }
  return refusal ? CODES[refusal.code].exit : 0;
}

/** The same for a command that has run without a printer, and may have thrown. */
export async function printOutcome(env: Env, json: boolean, outcome: Promise<Result>): Promise<number> {
  const result = await outcome.catch((error) => ({ refusal: refusalFrom(error, env) }));
  return printResult(new Printer(env), json, result);
}
