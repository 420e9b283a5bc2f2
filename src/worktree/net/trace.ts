// git logs each of its runs where the environment asks for it. That tells what a command of oah's did from what the
// user did in the same minute.
import { normalize } from "pathe";
import type { Env } from "../../platform/context.ts";
import { exists } from "../../platform/files.ts";

export interface GitRun {
  /** Without the program's own name. */
  words: string[];
  /** git's own name for the command, which sees through an alias. */
  verb: string;
  /** Null where git found none. */
  worktree: string | null;
}

const WANTED = /^\{"event":"(start|def_repo|cmd_name)"/;

export const traceEnv = (file: string): Env => ({
  GIT_TRACE2_EVENT: file,
  GIT_TRACE2_EVENT_BRIEF: "1",
  GIT_TRACE2_EVENT_NESTING: "1",
});

/** Adds what one line of the log says to the run that it belongs to. */
export function takeLine(runs: Map<unknown, GitRun>, line: string): void {
  if (!WANTED.test(line)) return;
  try {
    const { sid, argv, name, worktree } = JSON.parse(line);
    if (Array.isArray(argv)) runs.set(sid, { words: argv.slice(1).map(String), verb: "", worktree: null });
    const run = runs.get(sid);
    if (run && typeof name === "string") run.verb = name;
    if (run && typeof worktree === "string") run.worktree ??= normalize(worktree);
  } catch {
    // A git that was killed may leave half a line.
  }
}

export async function readTrace(file: string): Promise<GitRun[]> {
  if (!exists(file)) return [];
  const runs = new Map<unknown, GitRun>();
  const decoder = new TextDecoder();
  using log = Deno.openSync(file);
  const chunk = new Uint8Array(256 << 10);
  let rest = "";
  for (let size = await log.read(chunk); size !== null; size = await log.read(chunk)) {
    const lines = (rest + decoder.decode(chunk.subarray(0, size), { stream: true })).split("\n");
    rest = lines.pop()!;
    for (const line of lines) takeLine(runs, line);
  }
  return [...runs.values()];
}
