// oah's own refs, which keep objects from `git gc`. They stay in this clone.
import { Git, NO_HOOKS } from "./git.ts";
import { linesOf } from "./text.ts";

/** Each is a folder of refs. */
export const OWN_REFS = {
  /** What a task's events name. */
  held: "refs/oah/held",
  /** What browser evidence names that belongs to no task. */
  evidence: "refs/oah/evidence",
  /** The copies of uncommitted work, while a command holds its task. */
  copies: "refs/oah/copies",
  /** The last few copies whose files were overwritten since. */
  earlier: "refs/oah/earlier",
  /** Work that vanished. */
  lost: "refs/oah/lost",
} as const;

/** The leases are shared, and lie in no folder. */
export const isOwnRef = (name: string): boolean => /^refs\/oah\/[^/]+\//.test(name);

/** A name that sorts by time, and tells its age. A tree has no date of its own. */
export const datedName = (): string => `${Date.now()}-${crypto.randomUUID().slice(0, 4)}`;
export const dateOf = (ref: string): number => Number(/\/(\d+)-[^/]*$/.exec(ref)?.[1] ?? 0);

/** Bookkeeping runs none of the user's hooks, and leaves no reflog or shared index behind. */
export const UNNOTICED = [...NO_HOOKS, "-c", "core.logAllRefUpdates=false", "-c", "core.splitIndex=false"];

/** git for bookkeeping. It is not put on record as the task's child, since it may run beside an engine. */
export const plainGit = ({ cwd, env }: Git, at = cwd): Git => new Git(at, env);

/** The object of each ref that is one of `names`, or lies below one. */
export async function listRefs(git: Git, ...names: string[]): Promise<Map<string, string>> {
  const listing = await git.run(["for-each-ref", "--format=%(refname) %(objectname)", ...names]);
  return new Map(linesOf(listing).filter(Boolean).map((line) => line.split(" ") as [string, string]));
}

/** Sets these refs in one step. Null deletes one. */
export async function setRefs(git: Git, refs: Iterable<readonly [string, string | null]>): Promise<void> {
  const input = [...refs].map(([ref, id]) => id ? `update ${ref} ${id}\n` : `delete ${ref}\n`).join("");
  if (input) await plainGit(git).run([...UNNOTICED, "update-ref", "--stdin"], { input });
}

export const deleteRefs = (git: Git, refs: Iterable<string>): Promise<void> =>
  setRefs(git, [...refs].map((ref) => [ref, null]));
