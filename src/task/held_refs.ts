// Between commands, a task has one ref for all its trees and blobs, and one for each line of its commits.
import { joinNul } from "../platform/git.ts";
import { listRefs, OWN_REFS, plainGit, setRefs } from "../platform/own_refs.ts";
import type { Session } from "../platform/repository.ts";
import { linesOf, unique } from "../platform/text.ts";
import type { TaskEvent } from "./events.ts";
import { heldFolder, namedBy } from "./held.ts";

/** As many ids as every system takes on one command line. */
const MAX_ARGUMENTS = 400;

/** Those of `commits` that no other of them contains. */
async function tipsOf({ git }: Session, commits: string[]): Promise<string[]> {
  let tips = commits.slice(0, 1);
  for (let at = 1; at < commits.length; at += MAX_ARGUMENTS) {
    const some = [...tips, ...commits.slice(at, at + MAX_ARGUMENTS)];
    tips = (await git.ask(["merge-base", "--independent", ...some]))?.split("\n") ?? some;
  }
  return tips;
}

/** Holds all that the task's history names by as few refs as can be. `git log --all` passes over the one of trees. */
export async function gatherHeld(session: Session, task: string): Promise<void> {
  const git = plainGit(session.git);
  const folder = heldFolder(task);
  const named = unique(session.store.history<TaskEvent>(task).flatMap(namedBy));
  const [had, listing] = await Promise.all([
    listRefs(git, folder),
    git.run(["cat-file", "--batch-check=%(objectname) %(objecttype)"], {
      input: named.map((id) => `${id}\n`).join(""),
      // A partial clone would ask its remote for each id that is missing.
      env: { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" },
    }),
  ]);
  const objects = unique(linesOf(listing)).map((line) => line.split(" "));
  const idsOf = (kind: string) => objects.filter(([, type]) => type === kind).map(([id]) => id!);
  const [trees, blobs, commits] = [idsOf("tree"), idsOf("blob"), idsOf("commit")];
  const entries = [
    ...trees.map((id) => `040000 tree ${id}\t${id}`),
    ...blobs.map((id) => `100644 blob ${id}\t${id}`),
  ];
  const [holder, tips] = await Promise.all([
    git.run(["mktree", "-z"], { input: joinNul(entries) }),
    tipsOf(session, commits),
  ]);
  const wanted = new Map([
    [`${folder}/trees`, holder],
    ...tips.map((id) => [`${folder}/${id}`, id] as const),
  ]);
  // A ref to anything else belongs to an event that another process is just writing.
  const covered = new Set([...trees, ...blobs, ...commits]);
  await setRefs(git, [
    ...[...wanted].filter(([ref, id]) => had.get(ref) !== id),
    ...[...had].filter(([ref, id]) => !wanted.has(ref) && covered.has(id)).map(([ref]) =>
      [ref, null] as const
    ),
  ]);
}

/** For the open tasks that have no such ref: an earlier version of oah made none, and a person may delete them. */
export async function holdOpenTasks(session: Session): Promise<void> {
  const refs = [...(await listRefs(session.git, OWN_REFS.held)).keys()];
  const folders = new Set(refs.map((ref) => ref.slice(0, ref.lastIndexOf("/"))));
  for (const name of session.store.openTasks()) {
    if (!folders.has(heldFolder(name))) await gatherHeld(session, name);
  }
}
