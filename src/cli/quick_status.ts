// Prompts and scripts poll `status` and `gates status`, so their plain forms do without the parser and its tree of commands.
import { chooseTask } from "../app/choose_task.ts";
import { gatesResult, statusResult } from "../app/status.ts";
import { openSession } from "../platform/repository.ts";
import { knownCheckout } from "../platform/site.ts";
import { execute } from "./terminal/execute.ts";

/** The exit code, or null for a command line that the parser must look at. */
export async function quickly(words: string[]): Promise<number | null> {
  const isOfGates = words[0] === "gates";
  const args = words.slice(isOfGates ? 2 : 1);
  const json = args.at(-1) === "--json";
  const names = json ? args.slice(0, -1) : args;
  if (names.length > 1 || names[0]?.startsWith("-")) return null;
  return await execute(json, async (terminal) => {
    const session = await openSession(terminal, { place: knownCheckout(terminal) });
    return isOfGates
      ? await gatesResult(await chooseTask(terminal.user, session, names[0]))
      : await statusResult(session, names[0]);
  });
}
