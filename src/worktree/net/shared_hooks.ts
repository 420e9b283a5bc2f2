// The files of git's hooks, which all worktrees share.
import { dirname } from "pathe";
import { DRAFT_SUFFIX, listFolder, lstat, makeFolder, remove, rename } from "../../platform/files.ts";
import { unique } from "../../platform/text.ts";

const MAX_BYTES = 8 << 20;
const MAX_DEPTH = 3;

/** `bytes` is in base64, and null for a file that is too large to keep. */
export type GitHookFile = { link: string } | { bytes: string | null; mode: number };
/** By absolute path. */
export type Hooks = Record<string, GitHookFile>;

export interface HookChange {
  path: string;
  before: GitHookFile | undefined;
  after: GitHookFile | undefined;
}

/** No link is followed: one may lead to tracked files, which change with the user's branch. */
function hooksAt(path: string, depth: number): [string, GitHookFile][] {
  const info = lstat(path);
  if (info?.isSymlink) return [[path, { link: Deno.readLinkSync(path) }]];
  if (info?.isFile) {
    const bytes = info.size > MAX_BYTES ? null : Deno.readFileSync(path).toBase64();
    return [[path, { bytes, mode: (info.mode ?? 0o755) & 0o777 }]];
  }
  return info?.isDirectory && depth < MAX_DEPTH
    ? listFolder(path).flatMap(({ name }) => name === ".git" ? [] : hooksAt(`${path}/${name}`, depth + 1))
    : [];
}

export const readHooks = (places: string[]): Hooks =>
  Object.fromEntries(places.flatMap((place) => hooksAt(place, 0)));

export function hooksChanged(before: Hooks, after: Hooks): HookChange[] {
  return unique([...Object.keys(before), ...Object.keys(after)]).sort()
    .map((path) => ({ path, before: before[path], after: after[path] }))
    .filter((change) => JSON.stringify(change.before) !== JSON.stringify(change.after));
}

export const isKept = (hook: GitHookFile | undefined): boolean =>
  !hook || "link" in hook || hook.bytes !== null;

export function textOf(hook: GitHookFile | undefined): string {
  if (!hook) return "";
  return "link" in hook ? hook.link : new TextDecoder().decode(Uint8Array.fromBase64(hook.bytes ?? ""));
}

/** Through a rename, so that git never runs half a hook, and no link is written through. */
export function writeHook(path: string, hook: GitHookFile): void {
  const draft = `${path}.${Deno.pid}${DRAFT_SUFFIX}`;
  makeFolder(dirname(path));
  remove(draft);
  if ("link" in hook) Deno.symlinkSync(hook.link, draft);
  else {
    Deno.writeFileSync(draft, Uint8Array.fromBase64(hook.bytes!), { mode: hook.mode });
  }
  if (lstat(path)?.isDirectory) remove(path);
  rename(draft, path);
}
