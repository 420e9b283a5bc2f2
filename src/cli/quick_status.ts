// Prompts and scripts poll `status`, so its plain forms do without the parser and its tree of commands.
import { statusResult } from "../app/status.ts";
import { openSession } from "../platform/repository.ts";
import { knownCheckout } from "../platform/site.ts";
import { execute } from "./terminal/execute.ts";

/** The exit code, or null for a command line that the parser must look at. */
export async function quickly([, ...args]: string[]): Promise<number | null> {
  const json = args.at(-1) === "--json";
  const names = json ? args.slice(0, -1) : args;
  if (names.length > 1 || names[0]?.startsWith("-")) return null;
  return await execute(
    json,
    async (terminal) =>
      await statusResult(await openSession(terminal, { place: knownCheckout(terminal) }), names[0]),
  );
}
