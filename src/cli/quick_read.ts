// Agents run `read` all the time, so its plain form does without the parser and its tree of commands.
import { read } from "./commands/read.ts";
import { executeQuietly } from "./terminal/quietly.ts";

/** The exit code, or null for a command line that the parser must look at. */
export async function quickly([, path = "-", ...rest]: string[]): Promise<number | null> {
  const json = rest[0] === "--json";
  if (path.startsWith("-") || rest.length > Number(json)) return null;
  return await executeQuietly(json, (caller) => read(caller, {}, [path]));
}
