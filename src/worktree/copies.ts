// The files that `[worktree] copy` names. A worktree's copies follow the user's, and are inputs of every gate.
import { dirname, isAbsolute, join } from "pathe";
import { newSecret, readAddress } from "../platform/address.ts";
import { copyPathspecs } from "../platform/copied_secrets.ts";
import { refuse } from "../platform/errors.ts";
import {
  DRAFT_SUFFIX,
  exists,
  lstat,
  makeFolder,
  removeAndPrune,
  rename,
  stat,
  writeText,
} from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { once } from "../platform/memo.ts";
import { CONFIG_FILE, isWithin } from "../platform/paths.ts";
import { knownSecrets } from "../platform/secrets.ts";
import { realPath } from "../platform/site.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { among, capped, digestOf, sha256, unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { setAside } from "./set_aside.ts";

/** A larger file is known by its size and time. */
const MAX_HASHED_BYTES = 16 << 20;
/** A file this young could change again without a change of its times. */
const SETTLED_MS = 2000;

/** A salted digest of a file, or null where there is none. Without the salt, a password could be guessed from it. */
type Version = string | null;

interface Copy {
  path: string;
  /** The checkout's file, now and when it was last copied. */
  theirs: Version;
  copied: Version;
  /** The worktree's file. */
  ours: Version;
  /** What `ours` counts as. A check that writes to a copied database must not void what the other checks showed. */
  input: Version;
}

/** Kept beside the task's logs. Without it, a copy that differs is set aside, so nothing is lost with it. */
interface Memory {
  copies: Omit<Copy, "theirs">[];
  /** By a file's inode, size and times. */
  versions: Record<string, string>;
}

interface Copies extends Memory {
  copies: Copy[];
}

const memoryFile = (task: Task): string => `${task.logFolder}/copies.json`;
const passingSecret = once(newSecret);

function recall(task: Task): Memory {
  try {
    const { copies, versions } = JSON.parse(Deno.readTextFileSync(memoryFile(task))) as Memory;
    return { copies: copies.filter(({ path }) => !join(path).startsWith("../")), versions: { ...versions } };
  } catch {
    return { copies: [], versions: {} };
  }
}

function remember(task: Task, memory: Memory): void {
  if (memory.copies.length > 0 || exists(memoryFile(task))) {
    writeText(memoryFile(task), JSON.stringify(memory), 0o600);
  }
}

function isInVirtualenv(root: string, path: string): boolean {
  const folder = dirname(path);
  return folder !== "." && (exists(`${root}/${folder}/pyvenv.cfg`) || isInVirtualenv(root, folder));
}

/** The untracked files in `root` that `[worktree] copy` names. */
export async function filesToCopy(task: Task, root: string): Promise<string[]> {
  const patterns = task.settings.worktree.copy;
  if (patterns.length === 0) return [];
  const outside = patterns.find((pattern) => isAbsolute(pattern) || join(pattern).startsWith(".."));
  if (outside) {
    refuse("OAH_CONFIG_INVALID", `${CONFIG_FILE}: worktree.copy: "${outside}" is outside the checkout.`);
  }
  const listing = await task.session.git.at(root).run([
    "ls-files",
    "-z",
    "--others",
    "--",
    ...copyPathspecs(patterns),
  ]);
  return splitNul(listing).filter((path) => !path.endsWith("/") && !isInVirtualenv(root, path));
}

async function look(task: Task): Promise<Copies> {
  const { checkout, worktree } = task.state;
  const [memory, named] = [recall(task), await filesToCopy(task, checkout)];
  const secret = readAddress(task.session.stateDir)?.secret ?? passingSecret();
  const versions: Memory["versions"] = {};
  const versionOf = async (file: string): Promise<Version> => {
    const info = stat(file);
    if (!info?.isFile) return null;
    const stamp = [info.ino, info.size, Number(info.mtime), Number(info.ctime)].join(" ");
    const version = memory.versions[stamp] ?? await digestOf(
      secret,
      info.size > MAX_HASHED_BYTES ? [info.size, info.mtime] : await sha256(Deno.readFileSync(file)),
    );
    if (info.ino && Date.now() - Number(info.ctime ?? info.mtime) > SETTLED_MS) versions[stamp] = version;
    return version;
  };
  const [isNamed, known] = [among(named), new Map(memory.copies.map((copy) => [copy.path, copy]))];
  const copies: Copy[] = [];
  for (const path of unique([...named, ...known.keys()]).sort()) {
    const last = known.get(path);
    const theirs = isNamed(path) ? await versionOf(`${checkout}/${path}`) : null;
    const ours = worktree === checkout ? theirs : await versionOf(`${worktree}/${path}`);
    const copied = worktree === checkout ? theirs : last?.copied ?? null;
    copies.push({ path, theirs, copied, ours, input: last?.ours === ours ? last.input : ours });
  }
  return { copies, versions };
}

const looks = new WeakMap<Snapshot, Promise<Copies>>();

/** One look serves all the gates that are judged on one snapshot. */
function copiesAt(task: Task, snapshot: Snapshot): Promise<Copies> {
  if (!looks.has(snapshot)) looks.set(snapshot, look(task));
  return looks.get(snapshot)!;
}

const isBehind = ({ theirs, copied }: Copy): boolean => theirs !== copied;

/** Whether the user has corrected, added or removed a file since the worktree got its copies. */
export async function copiesAreBehind(task: Task, snapshot?: Snapshot): Promise<boolean> {
  return (await (snapshot ? copiesAt(task, snapshot) : look(task))).copies.some(isBehind);
}

/** For the key of evidence. What a gate showed on copies that are behind holds for no others. */
export async function copiesAsInput(task: Task, snapshot: Snapshot): Promise<unknown[]> {
  const { copies } = await copiesAt(task, snapshot);
  return copies.flatMap((copy) =>
    isBehind(copy) ? [[copy.path, copy.input, copy.theirs]] : copy.input ? [[copy.path, copy.input]] : []
  );
}

/** Runs a check or a set-up. What it does to the copies does not count as a change of input. */
export async function sparingCopies<T>(task: Task, command: () => Promise<T>): Promise<T> {
  if (task.settings.worktree.copy.length === 0) return await command();
  const before = new Map((await look(task)).copies.map((copy) => [copy.path, copy]));
  try {
    return await command();
  } finally {
    const { copies, versions } = await look(task);
    const spared = copies.map((copy) => ({ ...copy, input: before.get(copy.path)?.input ?? null }));
    remember(task, { copies: spared, versions });
  }
}

export function copyFile(from: string, to: string): void {
  const { atime, mtime, size } = Deno.statSync(from);
  makeFolder(dirname(to));
  // Through a rename, so that no check meets half a file.
  Deno.copyFileSync(from, to + DRAFT_SUFFIX);
  if (mtime && size > MAX_HASHED_BYTES) Deno.utimeSync(to + DRAFT_SUFFIX, atime ?? mtime, mtime);
  rename(to + DRAFT_SUFFIX, to);
}

/** Brings the worktree's copies up to the checkout's files, and returns their paths. */
export async function followCopies(task: Task): Promise<string[]> {
  const { checkout, worktree } = task.state;
  const { copies, versions } = await look(task);
  const due = copies.filter((copy) => isBehind(copy) || (copy.theirs !== null && copy.ours === null));
  const isTracked = among(due.length > 0 ? splitNul(await task.git.run(["ls-files", "-z"])) : []);
  // Set-up may have linked a folder to the checkout's.
  const isInside = (path: string) => isWithin(realPath(worktree), realPath(dirname(`${worktree}/${path}`)));
  const stale = due.filter(({ path, ours, theirs }) => ours !== theirs && !isTracked(path) && isInside(path));
  const changed = stale.filter(({ path, ours, copied }) => ours !== copied && lstat(`${worktree}/${path}`));
  // A value that is about to leave the copies may be in the work too.
  if (stale.length > 0) knownSecrets(task.session);
  setAside(
    task,
    changed.map(({ path }) => path),
    "Changed both here and in your checkout, whose version counts",
  );
  for (const { path, theirs } of stale) {
    if (theirs) copyFile(`${checkout}/${path}`, `${worktree}/${path}`);
    else removeAndPrune(worktree, path);
  }
  const updated = stale.filter(({ copied }) => copied !== null).filter(isBehind).map(({ path }) => path);
  if (updated.length > 0) {
    const text = `followed your checkout's ${capped(updated, 4).join(", ")}`;
    task.session.report({ kind: "did", ok: true, text });
  }
  for (const copy of stale) copy.ours = copy.theirs;
  for (const copy of due) Object.assign(copy, { copied: copy.theirs, input: copy.ours });
  const kept = copies.filter(({ theirs }) => theirs !== null);
  remember(task, { copies: kept, versions });
  return kept.map(({ path }) => path);
}
