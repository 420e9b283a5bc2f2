// Agents run `read` and `edit` all the time, so their plain forms do without the parser and its tree of commands.
import { execute } from "../execute.ts";

/** The exit code, or null for a command line that the parser must look at. */
export async function quickly(args: string[]): Promise<number | null> {
  const [name, path, ...flags] = args.filter((arg) => arg !== "--json");
  const json = args.at(-1) === "--json";
  if (!path || path.startsWith("-") || args.length !== flags.length + (json ? 3 : 2)) return null;
  if (name === "read" && flags.length === 0) {
    const { read } = await import("./read.ts");
    return execute(json, (terminal) => read(terminal, {}, [path]));
  }
  const [flag, rev = "-"] = flags;
  if (name !== "edit" || flags.length !== 2 || flag !== "--rev" || rev.startsWith("-")) return null;
  const { edit } = await import("./edit.ts");
  return execute(json, (terminal) => edit(terminal, { rev }, [path]));
}
