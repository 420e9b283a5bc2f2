// What oah kept in place of deleting it. No age lets it go: only the user's word, with `--set-aside`.
import { dirname } from "pathe";
import { ASIDE_FOLDER, SETUP_SHELF } from "../../platform/aside.ts";
import { lstat, removeCheckout } from "../../platform/files.ts";
import type { Session } from "../../platform/repository.ts";
import { linesOf } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import { asideFolder, asideRefs } from "../../worktree/set_aside.ts";
import { type Item, linkOnTheWay, type Sweep } from "./sweep.ts";

interface Kept {
  item: Item;
  /** Why it stays even when asked. */
  why: string | null;
  remove(): Promise<unknown>;
}

async function allAside({ git, stateDir }: Session, tasks: Task[]): Promise<Kept[]> {
  const refs = linesOf(await git.run(["for-each-ref", "--format=%(refname)", `refs/oah/${ASIDE_FOLDER}/`]));
  const folder = (path: string, task: string | null, why: string | null): Kept[] =>
    lstat(path)
      ? [{
        item: { kind: "set-aside", task, path },
        why: linkOnTheWay(dirname(dirname(dirname(path))), path) ?? why,
        remove: () => removeCheckout(path),
      }]
      : [];
  const ofTask = (task: Task): Kept[] => {
    const why = task.state.ending ? null : "the task has not ended";
    const path = asideRefs(task);
    const input = refs.filter((ref) => ref.startsWith(path)).map((ref) => `delete ${ref}\n`).join("");
    const held: Kept = {
      item: { kind: "set-aside", task: task.name, path },
      why,
      remove: () => git.run(["update-ref", "--stdin"], { input }),
    };
    return [...folder(asideFolder(task), task.name, why), ...input ? [held] : []];
  };
  return [...tasks.flatMap(ofTask), ...folder(`${stateDir}/${ASIDE_FOLDER}/${SETUP_SHELF}`, null, null)];
}

export async function cleanAside(sweep: Sweep, session: Session, tasks: Task[]): Promise<void> {
  for (const { item, why, remove } of await allAside(session, tasks)) await sweep.settle(item, why, remove);
}

/** Names what is there after a clean, which may itself have added to it. */
export async function listAside(sweep: Sweep, session: Session, tasks: Task[]): Promise<void> {
  const named = new Set([...sweep.kept, ...sweep.dryRun ? sweep.removed : []].map(({ path }) => path));
  for (const { item, why } of await allAside(session, tasks)) {
    if (!named.has(item.path)) {
      sweep.keep(item, why ?? "it may be somebody's work. To delete it: oah clean --set-aside");
    }
  }
}
