import { dirname, isAbsolute, join, normalize, resolve } from "pathe";
import type { Context } from "./context.ts";
import { refuse } from "./errors.ts";
import { listSeparator } from "./paths.ts";

export type Lookup = Pick<Context, "cwd" | "env" | "platform">;

function isProgram(path: string, { platform }: Lookup): boolean {
  try {
    const info = Deno.statSync(path);
    return info.isFile && (platform === "windows" || ((info.mode ?? 0) & 0o111) !== 0);
  } catch {
    // A shell also passes over PATH entries that it cannot read.
    return false;
  }
}

/** PATHEXT also lists scripts such as `.js`, which only a shell knows how to open. */
const STARTABLE = [".com", ".exe", ".bat", ".cmd"];

/** On Windows npm installs `tool`, a script for sh, beside `tool.cmd`; only the second can be started. */
function spellings(name: string, { env, platform }: Lookup): string[] {
  if (platform !== "windows") return [name];
  const extensions = env.PATHEXT?.toLowerCase().split(";").filter((each) => STARTABLE.includes(each)) ??
    STARTABLE;
  const isComplete = STARTABLE.some((extension) => name.toLowerCase().endsWith(extension));
  return isComplete ? [name] : extensions.map((extension) => name + extension);
}

/** Windows allows quotation marks around an entry. */
function searchPath({ env, platform }: Lookup): string[] {
  const entries = (env.PATH ?? "").split(listSeparator(platform));
  return entries.map((entry) => platform === "windows" ? entry.replaceAll('"', "") : entry).filter(Boolean);
}

/** Where a shell would find `name`, or null. */
export function findProgram(name: string, lookup: Lookup): string | null {
  const folders = /[\\/]/.test(name) ? [lookup.cwd] : searchPath(lookup);
  const names = spellings(name, lookup);
  for (const folder of folders) {
    for (const spelling of names) {
      const path = resolve(isAbsolute(folder) ? folder : join(lookup.cwd, folder), spelling);
      if (isProgram(path, lookup)) return path;
    }
  }
  return null;
}

/** Checks and set-up run in `sh` everywhere. On Windows that is the one that comes with Git. */
export function findShell(lookup: Lookup): string {
  if (lookup.platform !== "windows") return "/bin/sh";
  const git = findProgram("git", lookup);
  const beside = git ? ["../bin/sh", "../../bin/sh"].map((path) => join(dirname(git), path)) : [];
  return [...beside, "sh"].map((name) => findProgram(name, lookup)).find(Boolean) ??
    refuse("OAH_SHELL_MISSING", "Git's sh.exe was not found.");
}

/** Once an upgrade has replaced a running program, Linux reports its path with a suffix. */
export const ownExecutable = (reported = Deno.execPath()): string =>
  normalize(reported).replace(/ \(deleted\)$/, "");

/** The folder of the `oah` command: a compiled binary's own, or the portable package's `bin`. */
export function ownFolder(): string {
  const runtime = dirname(ownExecutable());
  return Deno.build.standalone ? runtime : join(runtime, "../bin");
}

/** What starts this very oah. Run from its sources it has no launcher. */
export const ownCommand = (lookup: Lookup): string | null =>
  Deno.build.standalone ? ownExecutable() : findProgram(`${ownFolder()}/oah`, lookup);
