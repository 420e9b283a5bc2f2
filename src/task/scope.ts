import { basename, dirname, join } from "pathe";
import { refuse } from "../platform/errors.ts";
import type { Change } from "../platform/git.ts";
import { IGNORE_FILE, ledgerFile, packetFile, recordsFolder, RULE_PATHS } from "../platform/paths.ts";
import { manifestOf } from "./lock_files.ts";
import type { TaskState } from "./state.ts";

/** The whole repository, which people write as `repo`. */
const EVERYTHING = ".";
const MAX_PATH = 1024;

/** Two spellings that any common file system would take for one path fold to the same text. */
function fold(path: string): string {
  // Loading Unicode's tables costs every hook and edit a third of a millisecond.
  if (/^[ -~]*$/.test(path)) return path.toUpperCase();
  return path.normalize("NFD").toLowerCase().toUpperCase().normalize("NFC");
}

function cleanPath(written: string, where: string): string {
  const text = written.trim();
  if (text === "repo") return EVERYTHING;
  if (text.length > MAX_PATH) {
    refuse("OAH_SCOPE_INVALID", `${where}a path is longer than ${MAX_PATH} characters.`);
  }
  const invalid = (why: string) => refuse("OAH_SCOPE_INVALID", `${where}"${written}" ${why}.`);
  const slashed = text.normalize("NFC").replaceAll("\\", "/").replace(/(^|\/)\*\*$/, "$1.");
  if (text === "") invalid("is empty");
  if (/^[/~]|:/.test(slashed)) invalid("is not relative to the top of the repository");
  if (/[*?]/.test(slashed)) invalid("is a pattern; name the folder or the file");
  if (/\p{Cc}/u.test(slashed)) invalid("holds a control character");
  const segments: string[] = [];
  for (const segment of slashed.split("/").filter((each) => each !== "" && each !== ".")) {
    if (segment === "..") segments.pop() ?? invalid("leads out of the repository");
    else if (/[.\s]$/.test(segment)) invalid("has a part that ends in a dot or a space, which Windows drops");
    else segments.push(segment);
  }
  return segments.join("/") || EVERYTHING;
}

/** Cleans the paths, and drops those that another one holds. `where` starts each message. */
export function parseScope(written: readonly string[], where = ""): string[] {
  return widen([], written.map((path) => cleanPath(path, where)));
}

/** The folders that hold a path, from the whole repository down. */
function foldersAbove(path: string): string[] {
  if (path === EVERYTHING) return [];
  return [EVERYTHING, ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))];
}

/** `covers` for many paths: each costs the same, however long the scope is. */
export function coveredBy(scope: readonly string[]): (path: string) => boolean {
  const held = new Set(scope.map(fold));
  return (path) => held.has(fold(path)) || foldersAbove(fold(path)).some((folder) => held.has(folder));
}

/** Of two spellings of one path, the first stays. */
export function widen(scope: readonly string[], paths: readonly string[]): string[] {
  const spellings = Map.groupBy([...scope, ...paths], fold);
  return [...spellings].filter(([path]) => !foldersAbove(path).some((folder) => spellings.has(folder)))
    .map(([, [first]]) => first!);
}

export const covers = (scope: readonly string[], path: string): boolean => coveredBy(scope)(path);

/** The paths of `a` that hold, or lie in, a path of `b`. */
export function overlap(a: readonly string[], b: readonly string[]): string[] {
  const liesInB = coveredBy(b);
  const aboveB = new Set(b.flatMap((path) => foldersAbove(fold(path))));
  return a.filter((path) => liesInB(path) || aboveB.has(fold(path)));
}

/** A path as `parseScope` would read it back. */
export const showPath = (path: string): string =>
  path === EVERYTHING ? "repo" : /^repo$|^[~\s]/.test(path) ? `./${path}` : path;
export const showScope = (scope: readonly string[]): string => scope.map(showPath).join(", ");

/** oah's own files decide how work is judged, so no scope lets a worker change them. */
export const isProtected: (path: string) => boolean = coveredBy([".oah"]);

/** The same, and the wiki's task records: they are no gate's input, so no work may hide among them. */
export const guardedWith = (wiki: string, also: string[] = []): (path: string) => boolean =>
  coveredBy([".oah", recordsFolder(wiki), ...also]);

/** A manifest in scope brings its lock file, which in a workspace sits at the top. */
function locksInScope(inScope: (path: string) => boolean, changed: string[]): (path: string) => boolean {
  const foldersOver = new Map<string, Set<string>>();
  return (path) => {
    const manifest = manifestOf(path);
    if (!manifest) return false;
    if (!foldersOver.has(manifest)) {
      const manifests = changed.filter((each) => basename(each) === manifest && inScope(each));
      foldersOver.set(manifest, new Set(manifests.flatMap((each) => foldersAbove(fold(each)))));
    }
    const folder = dirname(path);
    return inScope(join(folder, manifest)) || foldersOver.get(manifest)!.has(fold(folder));
  };
}

type Bounds = Pick<TaskState, "name" | "scope" | "kept">;

/**
 * The changes that nobody agreed to. The task's packet and ledger are left to acceptance and approval.
 * `staged` counts too, since the next plain `git commit` would take it along.
 */
export function findOutOfScope(
  { name, scope, kept }: Bounds,
  changes: Change[],
  staged: string[],
  isGuarded = isProtected,
): string[] {
  const changed = changes.map(({ path }) => path);
  const onDisk = new Set(changed);
  const inScope = coveredBy(scope);
  const isLockInScope = locksInScope(inScope, changed);
  const agreed = (path: string, blob: string) => Object.hasOwn(kept, path) && kept[path]!.blob === blob;
  return [
    ...changes.filter(({ path, blob }) => !agreed(path, blob)).map(({ path }) => path),
    ...staged.filter((path) => !onDisk.has(path)),
  ].filter((path) =>
    path !== packetFile(name) && path !== ledgerFile(name) &&
    (isGuarded(path) || !(inScope(path) || isLockInScope(path)))
  );
}

/** Whether a change in a task is one that came along from `init`, and so is none of the task's work. */
export function isCarried(
  { rules, kept }: Pick<TaskState, "rules" | "kept">,
  { path, blob }: Change,
): boolean {
  return rules.fromCheckout && !rules.isPrivate &&
    (RULE_PATHS.includes(path) ||
      ([IGNORE_FILE, ...rules.carried ?? []].includes(path) && kept[path]?.blob === blob));
}
