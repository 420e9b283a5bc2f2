import { basename, dirname, join } from "pathe";
import { refuse } from "../platform/errors.ts";
import type { Change } from "../platform/git.ts";
import { isWithin, ledgerFile, packetFile } from "../platform/paths.ts";
import { manifestOf } from "./lock_files.ts";
import type { TaskState } from "./state.ts";

/** The whole repository, which people write as `repo`. */
const EVERYTHING = ".";

/** Two spellings that any common file system would take for one path fold to the same text. */
const fold = (path: string): string => path.normalize("NFD").toLowerCase().toUpperCase().normalize("NFC");

function cleanPath(written: string, where: string): string {
  const text = written.trim();
  if (text === "repo") return EVERYTHING;
  const invalid = (why: string) => refuse("OAH_SCOPE_INVALID", `${where}"${written}" ${why}.`);
  const slashed = text.normalize("NFC").replaceAll("\\", "/").replace(/(^|\/)\*\*$/, "$1.");
  if (text === "") invalid("is empty");
  if (/^[/~]|:/.test(slashed)) invalid("is not relative to the top of the repository");
  if (/[*?]/.test(slashed)) invalid("is a pattern; name the folder or the file");
  if (/\p{Cc}/u.test(slashed)) invalid("holds a control character");
  const segments: string[] = [];
  for (const segment of slashed.split("/").filter((each) => each !== "" && each !== ".")) {
    if (segment === "..") segments.pop() ?? invalid("leads out of the repository");
    else if (/[. ]$/.test(segment)) invalid("has a part that ends in a dot or a space, which Windows drops");
    else segments.push(segment);
  }
  return segments.join("/") || EVERYTHING;
}

/** Cleans the paths, and drops those that another one holds. `where` starts each message. */
export function parseScope(written: readonly string[], where = ""): string[] {
  return widen([], written.map((path) => cleanPath(path, where)));
}

export function widen(scope: readonly string[], paths: readonly string[]): string[] {
  return paths.reduce<string[]>(
    (wider, path) => covers(wider, path) ? wider : [...wider.filter((each) => !covers([path], each)), path],
    [...scope],
  );
}

export function covers(scope: readonly string[], path: string): boolean {
  const folded = fold(path);
  return scope.some((each) => each === EVERYTHING || isWithin(fold(each), folded));
}

/** The paths of `a` that hold, or lie in, a path of `b`. */
export function overlap(a: readonly string[], b: readonly string[]): string[] {
  return a.filter((path) => covers(b, path) || b.some((other) => covers([path], other)));
}

export const showPath = (path: string): string =>
  path === EVERYTHING ? "repo" : path === "repo" ? "./repo" : path;
export const showScope = (scope: readonly string[]): string => scope.map(showPath).join(", ");

/** oah's own files decide how work is judged, so no scope lets a worker change them. */
export const isProtected = (path: string): boolean => covers([".oah"], path);

/** A manifest in scope brings its lock file, which in a workspace sits at the top. */
function isLockInScope(path: string, scope: string[], changed: string[]): boolean {
  const manifest = manifestOf(path);
  if (!manifest) return false;
  const folder = dirname(path);
  return covers(scope, join(folder, manifest)) ||
    changed.some((each) => basename(each) === manifest && covers([folder], each) && covers(scope, each));
}

type Bounds = Pick<TaskState, "name" | "scope" | "kept">;

/**
 * The changes that nobody agreed to. The task's packet and ledger are left to acceptance and approval.
 * `staged` counts too, since the next plain `git commit` would take it along.
 */
export function findStrays({ name, scope, kept }: Bounds, changes: Change[], staged: string[]): string[] {
  const changed = changes.map(({ path }) => path);
  const onDisk = new Set(changed);
  const agreed = (path: string, blob: string) => Object.hasOwn(kept, path) && kept[path]!.blob === blob;
  return [
    ...changes.filter(({ path, blob }) => !agreed(path, blob)).map(({ path }) => path),
    ...staged.filter((path) => !onDisk.has(path)),
  ].filter((path) =>
    path !== packetFile(name) && path !== ledgerFile(name) &&
    (isProtected(path) || !(covers(scope, path) || isLockInScope(path, scope, changed)))
  );
}
