import { dirname, join } from "pathe";
import { commandWords } from "../../gates/commands.ts";
import { lstat, readText } from "../../platform/files.ts";
import { parseJsonc } from "../../platform/schema.ts";
import { unique } from "../../platform/text.ts";
import { checkFilesAmong } from "../../proof/test_files.ts";
import { manifestOf } from "../../task/lock_files.ts";
import type { Instrument } from "./state.ts";

const BENCH_PATH = /(^|[/._-])bench(es|marks?)?([/._-]|$)/i;

/** The commands that `npm run NAME` and `deno task NAME` stand for. */
function scriptsIn(folder: string): Map<string, string> {
  return new Map(["package.json", "deno.json", "deno.jsonc"].flatMap((name) => {
    try {
      const { scripts, tasks } = parseJsonc(readText(`${folder}/${name}`) ?? "{}");
      return Object.entries<string | { command?: string }>({ ...scripts, ...tasks })
        .map(([key, script]) => [key, typeof script === "string" ? script : script.command ?? ""] as const);
    } catch {
      // The command itself fails on a broken manifest, with a better message.
      return [];
    }
  }));
}

/** What a command names in `root`: by path, as a Python module, through a script's name or after a `cd`. */
export function instrumentOf(root: string, command: string): Instrument {
  const scripts = scriptsIn(root);
  const words = new Set(commandWords(command));
  for (const word of words) for (const each of commandWords(scripts.get(word) ?? "")) words.add(each);
  const spellings = [...words].flatMap((word) => [word, `${word.replaceAll(".", "/")}.py`]);
  const within = (folder: string) =>
    spellings.filter((word) => !/^[/~]|[:*?\0]/.test(word)).map((word) =>
      join(folder, word).replace(/\/$/, "")
    )
      .filter((path) => path.length < 250 && !/^\.\.?(\/|$)/.test(path) && lstat(`${root}/${path}`));
  const isFolder = (path: string) => lstat(`${root}/${path}`)!.isDirectory;
  const named = unique([".", ...within(".").filter(isFolder)].flatMap(within));
  const files = named.filter((path) => !isFolder(path));
  // A script's helpers and data usually lie beside it.
  return {
    files,
    folders: unique([...named.filter(isFolder), ...files.map(dirname)]).filter((path) => path !== "."),
  };
}

/** Changed files by which an attempt could fool its own measure or gates: tests, benchmarks, manifests and lock files. */
export function tamperedWith(changed: string[]): string[] {
  const tests = new Set(checkFilesAmong(changed));
  return changed.filter((path) => tests.has(path) || BENCH_PATH.test(path) || manifestOf(path) !== null);
}
