// The repository's config file, which all worktrees share.
import { lstat, remove, rename, stat } from "../../platform/files.ts";
import { type Git, splitNul } from "../../platform/git.ts";
import { commandLine, inTurn } from "../../platform/shell_words.ts";
import { unique } from "../../platform/text.ts";
import { stampOf } from "./copy.ts";
import type { GitRun } from "./trace.ts";

/** Nobody sets these in a checkout that they work in. A hook's `git init` does, wherever it runs. */
export const BREAKS_CHECKOUT = /^core\.(bare|worktree)$/;
/** git and Git LFS keep these up by themselves. */
const UPKEEP = /^(branch|lfs|extensions)\.|^core\.repositoryformatversion$/;
/** The commands that write keys which their words do not name. */
const WRITES: Record<string, RegExp> = {
  "init": /^core\.(filemode|logallrefupdates|symlinks|ignorecase|precomposeunicode|sharedrepository)$/,
  "submodule--helper": /^submodule\./,
  "maintenance": /^maintenance\./,
};

export interface ConfigFile {
  /** In base64, since it need not be UTF-8. */
  bytes: string;
  /** git replaces the file at each write. What writes into it keeps this as it is. */
  identity: string | null;
}

interface Setting {
  key: string;
  before: string[];
  after: string[];
}

export function readConfigFile(path: string): ConfigFile | null {
  return stat(path) &&
    { bytes: Deno.readFileSync(path).toBase64(), identity: stampOf(path)?.identity ?? null };
}

/** Null where git cannot read it. `git` must be outside the repository, whose config may be the broken one. */
async function valuesIn(git: Git, { bytes }: ConfigFile): Promise<Map<string, string[]> | null> {
  const { ok, stdout } = await git.attempt(["--git-dir=/dev/null", "config", "--file=-", "--list", "-z"], {
    input: new TextDecoder().decode(Uint8Array.fromBase64(bytes)),
  });
  if (!ok) return null;
  const values = new Map<string, string[]>();
  for (const [key = "", ...lines] of splitNul(stdout).map((entry) => entry.split("\n"))) {
    values.set(key, [...values.get(key) ?? [], lines.length > 0 ? lines.join("\n") : "true"]);
  }
  return values;
}

/** Null where the file is gone, or cannot be read any more. */
export async function settingsChanged(git: Git, before: ConfigFile, now: ConfigFile | null) {
  if (now?.bytes === before.bytes) return [];
  const [had, has] = await Promise.all([valuesIn(git, before), now && valuesIn(git, now)]);
  if (!had) return [];
  if (!has || has.size === 0) return null;
  return unique([...had.keys(), ...has.keys()])
    .map((key): Setting => ({ key, before: had.get(key) ?? [], after: has.get(key) ?? [] }))
    .filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
}

export const isUpkeep = ({ key }: Setting): boolean => UPKEEP.test(key);

/** Whether one of `runs` made this change. A suite may set the same key in a repository of its own, so values count. */
export function isMadeBy(runs: GitRun[], { key, before, after }: Setting): boolean {
  const section = key.slice(0, key.lastIndexOf("."));
  const added = after.filter((value) => !before.includes(value));
  return runs.some(({ verb, words }) => {
    if (verb === "remote") {
      return words.some((word) => section === `remote.${word}`) && !words.includes("get-url");
    }
    if (verb !== "config") return Object.hasOwn(WRITES, verb) && WRITES[verb]!.test(key);
    const has = (pattern: RegExp) => words.some((word) => pattern.test(word));
    const names = (name: string) => words.some((word) => word.toLowerCase() === name.toLowerCase());
    if (has(/^(--)?(remove|rename)-section$/)) return names(section);
    if (has(/^(--)?unset(-all)?$/)) return names(key) && added.length === 0;
    // With a type, git writes the value in its own spelling.
    return names(key) && (added.some((value) => words.includes(value)) || (has(/^--(type|bool|int|add)/) &&
      words.at(-1)!.toLowerCase() !== key.toLowerCase()));
  });
}

/** The arguments of the `git config` calls that take a change back. */
function undoing({ key, before, after }: Setting): string[][] {
  if (before.length === 1 && after.length <= 1) return [[key, before[0]!]];
  const unset = after.length === 0 ? [] : [[after.length > 1 ? "--unset-all" : "--unset", key]];
  return [...unset, ...before.map((value) => ["--add", key, value])];
}

export const undoCommand = (setting: Setting): string =>
  inTurn(...undoing(setting).map((words) => commandLine(["git", "config", ...words])));

export async function undoSetting(git: Git, path: string, setting: Setting): Promise<void> {
  for (const words of undoing(setting)) {
    await git.run(["--git-dir=/dev/null", "config", `--file=${path}`, ...words]);
  }
}

/** Puts the whole file back, unless it is no longer `now`. It takes git's own lock, and says whether it wrote. */
export function restoreConfigFile(path: string, before: ConfigFile, now: ConfigFile | null): boolean {
  if (lstat(path)?.isSymlink || lstat(`${path}.lock`)) return false;
  Deno.writeFileSync(`${path}.lock`, Uint8Array.fromBase64(before.bytes), {
    createNew: true,
    mode: stat(path)?.mode ?? undefined,
  });
  const isSame = readConfigFile(path)?.bytes === now?.bytes;
  if (isSame) rename(`${path}.lock`, path);
  else remove(`${path}.lock`);
  return isSame;
}
