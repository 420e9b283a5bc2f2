// Prompts and scripts poll `status`, so its plain forms do without the parser and its tree of commands.
import { execute } from "../execute.ts";
import { status } from "./looking.ts";

/** The exit code, or null for a command line that the parser must look at. */
export async function quickly([, ...args]: string[]): Promise<number | null> {
  const json = args.at(-1) === "--json";
  const names = json ? args.slice(0, -1) : args;
  if (names.length > 1 || names[0]?.startsWith("-")) return null;
  return await execute(json, (terminal) => status(terminal, {}, names));
}
