import { isAbsolute, relative } from "pathe";
import type { Env } from "../platform/context.ts";
import { checked } from "../platform/errors.ts";
import { lstat, readText, removeAndPrune, writeText } from "../platform/files.ts";
import { type Git, isPrivateProject } from "../platform/git.ts";
import {
  CONFIG_FILE,
  IGNORE_FILE,
  isWithin,
  POLICY_FILE,
  RULE_FILES,
  RULE_PATHS,
  STANDING_FILE,
  stateFolder,
} from "../platform/paths.ts";
import { contentOf, editPart } from "../platform/settings_edit/edit.ts";
import { type Journal, readJournal, type SettingsChange } from "../platform/settings_edit/journal.ts";
import { contentDigest, takeBack } from "../platform/settings_edit/mend.ts";
import { readExactly, writeExactly } from "../platform/settings_edit/user_file.ts";
import { checkoutsAround, realPath } from "../platform/site.ts";
import { readStatus, type Status } from "../platform/snapshot.ts";
import { linesOf, shortSha, unique } from "../platform/text.ts";
import type { Rules } from "../task/events.ts";

// What `oah init` wrote needs no commit: the first task takes it along, and none of the user's own edits.

/** The changes on record that may be committed, by the file that git sees them in. */
function initWrites(
  { cwd, env }: Pick<Git, "cwd" | "env">,
): { journal: Journal; writes: Map<string, SettingsChange[]> } {
  const root = realPath(cwd);
  const journal = readJournal(stateFolder(env, checkoutsAround(root).next().value?.commonDir ?? root));
  const files = Map.groupBy(
    journal.changes.filter(({ path }) => !isAbsolute(path)),
    ({ path }) => relative(root, realPath(`${root}/${path}`)),
  );
  const mayGo = ([path, changes]: [string, SettingsChange[]]) =>
    !isAbsolute(path) && !/^\.(\.|git)\//.test(path) && !RULE_PATHS.includes(path) &&
    !changes.some(({ local }) => local);
  return { journal, writes: new Map([...files].filter(mayGo)) };
}

const isWhole = (changes: SettingsChange[]) => changes.some(({ kind }) => kind === "file");
const same = (a: string | null, b: string | null) =>
  a === null || b === null ? a === b : contentOf(a) === contentOf(b);
const holdsPart = (text: string | null, change: SettingsChange) =>
  editPart(text, change, change.path).found === "current";
const without = (text: string | null, parts: SettingsChange[]) =>
  parts.reduceRight((rest, part) => editPart(rest, part, part.path).take(), text);

async function restOf(
  journal: Journal,
  text: string | null,
  parts: SettingsChange[],
): Promise<string | null> {
  for (const part of parts.toReversed()) text = await takeBack(journal, part, text);
  return text;
}

/** Whether `text` is the committed file with these parts, and no other change. */
const addsOnly = async (
  journal: Journal,
  parts: SettingsChange[],
  committed: string | null,
  text: string | null,
) => same(committed === null ? without(text, parts) : await restOf(journal, text, parts), committed);

export async function rulesAt(git: Git, commit: string): Promise<Rules> {
  const [config = null, gates = null, policy = null] = await Promise.all(
    Object.values(RULE_FILES).map((path) => git.showText(commit, path, `${shortSha(commit)}:${path}`)),
  );
  return { config, gates, policy, fromCheckout: false };
}

/** The base's rules, or the checkout's where the base has no config yet. */
export async function loadRules(git: Git, base: string, checkout: string): Promise<Rules> {
  const rules = await rulesAt(git, base);
  const local = rules.config === null ? readText(`${checkout}/${CONFIG_FILE}`) : null;
  if (local === null) return rules;
  const isPrivate = await isPrivateProject(git.at(checkout));
  return {
    config: local,
    gates: rules.gates ?? readText(`${checkout}/${STANDING_FILE}`),
    policy: rules.policy ?? readText(`${checkout}/${POLICY_FILE}`),
    fromCheckout: true,
    ...isPrivate ? { isPrivate } : { carried: [...initWrites(git.at(checkout)).writes.keys()] },
  };
}

/** The uncommitted files in which nothing has changed but by `init`. */
export async function changedByInit(git: Git, status: Status): Promise<string[]> {
  const { journal, writes } = initWrites(git);
  const found = await Promise.all(status.dirty.map(async (path) => {
    const changes = writes.get(path);
    if (!changes || isWhole(changes)) return changes || RULE_PATHS.includes(path) ? [path] : [];
    const text = readExactly(`${git.cwd}/${path}`);
    const committed = status.head && !status.untracked.includes(path)
      ? await git.show(status.head, path)
      : null;
    return await addsOnly(journal, changes, committed, text) ? [path] : [];
  }));
  return found.flat();
}

/** What a worktree's file becomes. Null leaves it as it is. */
function carriedText(
  path: string,
  changes: SettingsChange[],
  local: string,
  present: string | null,
): string | null {
  if (isWhole(changes)) return present === null ? local : null;
  const parts = changes.filter((change) => holdsPart(local, change));
  if (present !== null) return parts.reduce((text, part) => editPart(text, part, part.path).put(), present);
  // A file of the user's that was never committed stays theirs; a landed one would only block their pull.
  return path === IGNORE_FILE || without(local, parts) === null ? local : null;
}

/** Writes `init`'s files from the checkout into a worktree. */
export function carryInitFiles(rules: Rules, checkout: string, worktree: string, env: Env = {}): void {
  for (const [name, path] of Object.entries(RULE_FILES)) {
    const text = rules[name as keyof typeof RULE_FILES];
    if (text !== null && readText(`${worktree}/${path}`) !== text) writeText(`${worktree}/${path}`, text);
  }
  if (rules.isPrivate) return;
  const top = realPath(worktree);
  for (const [path, changes] of initWrites({ cwd: checkout, env }).writes) {
    const [local, target] = [readExactly(`${checkout}/${path}`), realPath(`${top}/${path}`)];
    if (local === null || !isWithin(top, target)) continue;
    const present = readExactly(target);
    const text = carriedText(path, changes, local, present);
    const executable = changes.some((change) => change.kind === "file" && change.executable);
    if (text !== null && text !== present) writeExactly(target, text, executable);
  }
}

/**
 * Settles the conflicts of a rebase that has stopped at the commit of `init`'s files, by putting oah's parts into the
 * target's versions. False, with nothing written, where one of the files is not for oah to settle.
 */
export async function carryOverConflicts(git: Git, checkout: string, paths: string[]): Promise<boolean> {
  const { writes } = initWrites(git.at(checkout));
  const texts = await Promise.all(paths.map(async (path) => {
    const [own, target] = await Promise.all([git.show("REBASE_HEAD", path), git.show("HEAD", path)]);
    const changes = writes.get(path);
    if (!changes || own === null || target === null || !lstat(`${git.cwd}/${path}`)?.isFile) return null;
    return (await checked(() => carriedText(path, changes, own, target) ?? target)).value;
  }));
  if (texts.some((text) => typeof text !== "string")) return false;
  paths.forEach((path, at) => writeExactly(`${git.cwd}/${path}`, texts[at]!));
  return true;
}

/** One of `init`'s uncommitted writes that a landed commit holds too. */
interface InitCopy {
  path: string;
  text: string;
  /** The file without that write; null where nothing is left of it. */
  rest: string | null;
  /** Whether `rest` still differs from the commit that is checked out. */
  hasOwnEdits: boolean;
  staged: boolean;
}

/** Whether nothing is lost when an uncommitted file gives way to the landed one. */
async function isSpare(
  path: string,
  changes: SettingsChange[],
  text: string,
  landed: string,
): Promise<boolean> {
  if (same(text, landed)) return true;
  // A gap's gate comes after the others.
  if (path === STANDING_FILE && contentOf(landed).startsWith(`${contentOf(text).trimEnd()}\n`)) return true;
  if (path === IGNORE_FILE) {
    return new Set(linesOf(text).filter(Boolean)).isSubsetOf(new Set(linesOf(landed)));
  }
  const [first] = changes;
  return first?.kind === "file"
    ? first.text === await contentDigest(text)
    : changes.every((change) => holdsPart(text, change)) && without(text, changes) === null;
}

export async function findInitCopies(git: Git, status: Status, landed: string): Promise<InitCopy[]> {
  if (status.dirty.length === 0) return [];
  const { journal, writes } = initWrites(git);
  const paths = unique([...RULE_PATHS, ...writes.keys()]).filter((path) => status.dirty.includes(path));
  const copies = await Promise.all(paths.map(async (path): Promise<InitCopy[]> => {
    const text = readExactly(`${git.cwd}/${path}`);
    const staged = status.staged.includes(path);
    // A staged version that differs from the file exists nowhere else.
    if (text === null || status.conflicted.includes(path) || (staged && status.unstaged.includes(path))) {
      return [];
    }
    const [committed, landedText] = await Promise.all([
      status.head && !status.untracked.includes(path) ? git.show(status.head, path) : null,
      git.show(landed, path),
    ]);
    if (landedText === null) return [];
    const changes = writes.get(path) ?? [];
    const copy = { path, text, staged, rest: null, hasOwnEdits: false };
    if (committed === null) return await isSpare(path, changes, text, landedText) ? [copy] : [];
    const parts = changes.filter((change) =>
      change.kind !== "file" && holdsPart(text, change) && holdsPart(landedText, change) &&
      !holdsPart(committed, change)
    );
    if (parts.length === 0) return [];
    // An empty file that is committed must stay a file.
    const rest = await restOf(journal, text, parts) ?? "";
    return [{ ...copy, rest, hasOwnEdits: !same(rest, committed) }];
  }));
  return copies.flat();
}

/** The files in which the user has written beside `init`'s parts, where the landing brings just those parts. */
export async function editedBesideInit(git: Git, status: Status, landed: string): Promise<string[]> {
  const { journal, writes } = initWrites(git);
  const found = await Promise.all(status.dirty.map(async (path) => {
    const parts = writes.get(path);
    if (!parts || isWhole(parts) || status.conflicted.includes(path)) return [];
    const text = readExactly(`${git.cwd}/${path}`);
    const [committed = null, staged = null, theirs = null] = await Promise.all(
      ["HEAD", "", landed].map((tree) => git.show(tree, path)),
    );
    const isBeside = !same(text, theirs) && !same(committed, theirs) &&
      // Any other staged version exists nowhere else.
      [committed, text, theirs].some((each) => same(staged, each)) &&
      parts.every((part) => holdsPart(text, part)) && await addsOnly(journal, parts, committed, theirs);
    return isBeside ? [path] : [];
  }));
  return found.flat();
}

/**
 * git refuses to pull over an uncommitted file, even an identical one. This takes back those of `init`'s
 * writes whose content has landed. The pull brings them again.
 */
export async function withdrawInitFiles(
  git: Git,
  landed: string,
): Promise<{ paths: string[]; putBack(): void }> {
  const copies = await findInitCopies(git, await readStatus(git), landed);
  const staged = copies.filter((copy) => copy.staged).map(({ path }) => path);
  if (staged.length > 0) await git.run(["reset", "--quiet", "--", ...staged]);
  for (const { path, rest } of copies) {
    if (rest === null) removeAndPrune(git.cwd, path);
    else writeExactly(`${git.cwd}/${path}`, rest);
  }
  return {
    paths: copies.map(({ path }) => path),
    putBack: () => copies.forEach(({ path, text }) => writeExactly(`${git.cwd}/${path}`, text)),
  };
}
