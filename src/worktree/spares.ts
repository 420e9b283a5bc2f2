// Writing a large checkout takes seconds, so the tracked files of a worktree that has served are kept as a spare. A new
// worktree takes them over, and git brings them to its commit.
//
// A spare is no git worktree. It has the files in `tree`, and the `index` from when git had just written them, before
// any hook, set-up or worker. By that, git writes each file anew that anybody has touched since. The index comes last
// and goes first, so whatever a crash leaves has none, and is never taken.
import { basename, dirname, resolve } from "pathe";
import {
  exists,
  ifReadable,
  lstat,
  makeFolder,
  readText,
  remove,
  rename,
  writeText,
} from "../platform/files.ts";
import { type Git, NO_HOOKS, splitNul } from "../platform/git.ts";
import { cornerAround } from "../platform/layout.ts";
import { tryLock } from "../platform/locks.ts";
import { CHECKOUTS_FOLDER, homeFolder } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { copyIndex, gitFolder, isLargeCheckout, settleIndex } from "../platform/snapshot.ts";
import { sparsePatternsOf } from "../platform/sparse.ts";
import { straysIn } from "../platform/strays.ts";
import { sha256 } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { checkOutFiles, LFS } from "./filters.ts";
import { withdrawWorktree } from "./records.ts";
import { deleteRemains, remainsBeside } from "./remains.ts";

const PLACES = ["0", "1"];
/** git reads a file again at each look if it is as new as the index. For fewer files, that beats waiting a second. */
const MAX_UNSETTLED = 200;
/** In a worktree's git folder: the `index` and the `terms` that a spare needs. */
const AS_WRITTEN = "oah-as-written";

/** Whatever the user has set, git compares each file with all that the index knows of it. */
const WARY = ["trustCtime=true", "checkStat=default", "fsmonitor=false", "untrackedCache=false"]
  .flatMap((setting) => ["-c", `core.${setting}`]);

export const sparesIn = (corner: string): string[] =>
  PLACES.map((place) => `${corner}/${CHECKOUTS_FOLDER}/${place}`);

/** oah makes no link there, and follows none. */
const hasShelf = (corner: string): boolean =>
  [`${corner}/${CHECKOUTS_FOLDER}`, ...sparesIn(corner)].every((path) => lstat(path)?.isDirectory !== false);

export const lockSpare = ({ stateDir }: Session, spare: string): Disposable | null =>
  tryLock(`${stateDir}/locks/checkout-${basename(spare)}.lock`);

/** Each is a mode, an id and a stage, then a tab and the path. */
const entriesOf = async (git: Git, index: string): Promise<string[]> =>
  splitNul(await git.run([...WARY, "ls-files", "-z", "--stage"], { env: { GIT_INDEX_FILE: index } }));

/**
 * What decides how git writes a file, apart from the commit. Null where that cannot be known, as with a filter that
 * decrypts, and for a checkout that lacks files on purpose.
 */
async function settingsOf({ commonDir }: Session, git: Git): Promise<unknown[] | null> {
  const config = await git.config(
    "^(core\\.(autocrlf|eol|symlinks|attributesfile|ignorestat)$|filter\\.|lfs\\.)",
  );
  const isUnknown = ([key]: string[]) =>
    key === "core.ignorestat" || (key!.startsWith("filter.") && !key!.startsWith(`filter.${LFS}.`));
  if (config.some(isUnknown) || await sparsePatternsOf(git)) return null;
  const home = homeFolder(git.env);
  const users = new Map(config).get("core.attributesfile")?.replace(/^~(?=\/)/, () => home) ??
    `${git.env.XDG_CONFIG_HOME || `${home}/.config`}/git/attributes`;
  const files = [resolve(git.cwd, users), `${commonDir}/info/attributes`];
  const texts = files.map((file) => ifReadable(() => Deno.readTextFileSync(file)));
  return [config, texts, git.env.GIT_LFS_SKIP_SMUDGE];
}

/** A file that was written under other terms may differ from one that git would write now. */
const termsOf = (settings: unknown[], entries: string[]): Promise<string> =>
  sha256(
    JSON.stringify([settings, entries.filter((entry) => /[\t/]\.(gitattributes|lfsconfig)$/.test(entry))]),
  );

/** Moves all but the tracked files from `tree` into the new folder `rest`. Submodules go too. No link is followed. */
function strip(tree: string, entries: string[], rest: string): void {
  // git does not look at who may write in a folder.
  const { mode } = Deno.lstatSync(makeFolder(rest));
  const top = Deno.lstatSync(tree);
  if (!top.isDirectory || top.mode !== mode) throw new Error(`${tree} is not as git made it`);
  const files = entries.map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const strays = straysIn(tree, files, { isSound: (folder) => Deno.lstatSync(folder).mode === mode });
  for (const [number, path] of strays.entries()) rename(`${tree}/${path}`, `${rest}/${number}`);
}

/** Turns it into remains, which takes no time. */
function giveUp(path: string, spare: string): void {
  if (lstat(path)) rename(path, remainsBeside(spare));
}

/** Takes the worktree out of use. Its tracked files become a spare if there is room, and all else becomes remains. */
export async function shelveWorktree({ session, state: { worktree, corner } }: Task): Promise<void> {
  const asWritten = lstat(`${worktree}/.git`) && `${gitFolder(worktree)}/${AS_WRITTEN}`;
  const isFit = asWritten && exists(`${asWritten}/index`) && cornerAround(worktree) === corner &&
    hasShelf(corner);
  for (const spare of isFit ? sparesIn(corner) : []) {
    using lock = lockSpare(session, spare);
    if (!lock || exists(`${spare}/index`)) continue;
    giveUp(spare, spare);
    copyIndex(`${asWritten}/index`, `${makeFolder(spare)}/coming`);
    Deno.copyFileSync(`${asWritten}/terms`, `${spare}/terms`);
    try {
      await withdrawWorktree(session, worktree, `${spare}/tree`);
      strip(`${spare}/tree`, await entriesOf(session.git, `${spare}/coming`), `${spare}/rest`);
      giveUp(`${spare}/rest`, spare);
      rename(`${spare}/coming`, `${spare}/index`);
    } catch (error) {
      giveUp(spare, spare);
      if (lstat(worktree)) throw error;
    }
    return;
  }
  await withdrawWorktree(session, worktree);
}

/** Brings the spare to the worktree's commit where it lies, so that the worktree never holds an earlier task's files. */
async function bringUp(task: Task, spare: string, settings: unknown[]): Promise<string | null> {
  const { git, session, state: { worktree } } = task;
  const [tree, index] = [`${spare}/tree`, `${gitFolder(worktree)}/index`];
  rename(`${spare}/index`, `${spare}/going`);
  const before = await entriesOf(git, `${spare}/going`);
  strip(tree, before, `${spare}/rest`);
  copyIndex(`${spare}/going`, index);
  writeText(`${tree}/.git`, `gitdir: ${gitFolder(worktree)}\n`);
  await git.at(tree).run([...NO_HOOKS, ...WARY, "checkout", "--quiet", "--force", "--no-recurse-submodules"]);
  const after = await entriesOf(git, index);
  const terms = await termsOf(settings, after);
  if (terms !== readText(`${spare}/terms`)) return null;
  if (new Set(after).difference(new Set(before)).size > MAX_UNSETTLED) {
    await settleIndex(git.at(tree), session.signal);
  }
  rename(worktree, `${spare}/empty`);
  try {
    rename(tree, worktree);
  } catch (error) {
    rename(`${spare}/empty`, worktree);
    throw error;
  }
  return terms;
}

/** Returns the terms of the spare that it took. Whatever goes wrong with one, the files can still be written anew. */
async function takeSpare(task: Task): Promise<string | null> {
  const { git, session, state: { worktree, corner } } = task;
  const spares = hasShelf(corner) ? sparesIn(corner) : [];
  for (const spare of spares.filter((spare) => exists(`${spare}/index`))) {
    using lock = lockSpare(session, spare);
    if (!lock || !exists(`${spare}/index`)) continue;
    const settings = await settingsOf(session, git);
    if (!settings) return null;
    const terms = await bringUp(task, spare, settings).catch(() => null);
    if (!terms) remove(`${gitFolder(worktree)}/index`);
    giveUp(spare, spare);
    await deleteRemains(session, [dirname(spare)]);
    session.signal.throwIfAborted();
    return terms;
  }
  return null;
}

/** Returns the terms, if these files can become a spare. */
async function writeAnew({ git, session, state }: Task, index: string): Promise<string | null> {
  await checkOutFiles(git, state.checkout, session.signal);
  const settings = isLargeCheckout(state.worktree) ? await settingsOf(session, git) : null;
  return settings && await termsOf(settings, await entriesOf(git, index));
}

/** Gives a task's or a step's new worktree its files, and notes how they stand. No hook runs. */
export async function fillWorktree(task: Task): Promise<void> {
  const record = gitFolder(task.state.worktree);
  const terms = await takeSpare(task) ?? await writeAnew(task, `${record}/index`);
  if (!terms) return;
  writeText(`${record}/${AS_WRITTEN}/terms`, terms);
  copyIndex(`${record}/index`, `${record}/${AS_WRITTEN}/index`);
}
