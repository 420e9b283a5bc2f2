// Agents read and edit all the time. When that goes well, it needs no printer, signal handlers or table of codes.
import { surroundings } from "./environment.ts";
import type { QuietCaller, Result } from "./result.ts";
import { isExact, writeExact } from "./write.ts";

/** `execute`, for a command that Ctrl-C may simply end. */
export async function executeQuietly(
  json: boolean,
  command: (caller: QuietCaller) => Promise<Result> | Result,
): Promise<number> {
  const caller = surroundings();
  const outcome = (async () => await command(caller))();
  const result = await outcome.catch(() => null);
  if (json || !result || result.refusal || !isExact(result)) {
    return (await import("./print_result.ts")).printOutcome(caller.env, json, outcome);
  }
  writeExact(result);
  return 0;
}
