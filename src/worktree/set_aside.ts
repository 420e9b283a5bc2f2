// What oah takes from a task's worktree. It stays until `oah clean --set-aside`, and nothing else removes it.
import { ASIDE_FOLDER, asideMessage, folderFor, putAside } from "../platform/aside.ts";
import { lstat, stat, writeText } from "../platform/files.ts";
import { decode } from "../platform/text.ts";
import type { Task } from "../task/task.ts";

/** Beside oah's own worktree, so that moving there is a rename. For the user's checkout, in the state folder. */
export function asideFolder({ session, state: { own, corner, name } }: Task): string {
  return `${own ? corner : session.stateDir}/${ASIDE_FOLDER}/${name}`;
}

export const asideRefs = ({ name }: Task): string => `refs/oah/${ASIDE_FOLDER}/${name}/`;

/** Takes files out of the worktree, and says where they are. No earlier version of one is replaced. */
export function setAside(task: Task, paths: string[], why: string, how: "move" | "copy" = "move"): void {
  const { worktree } = task.state;
  const present = paths.filter((path) => lstat(`${worktree}/${path}`));
  if (present.length === 0) return;
  const folder = folderFor(asideFolder(task), worktree, present);
  task.notice("OAH_SET_ASIDE", asideMessage(why, present, folder));
  putAside(folder, worktree, present, how);
}

/** For work that git can hold: keeps trees or commits from `git gc`. The caller names them to the user. */
export async function holdAside(task: Task, ...objects: string[]): Promise<void> {
  const input = [...new Set(objects)].map((id) => `update ${asideRefs(task)}${id} ${id}\n`).join("");
  await task.session.git.run(["update-ref", "--stdin"], { input });
}

/** Whether a file of the worktree is one of these texts. */
export function holdsOneOf({ state }: Task, path: string, texts: (string | null | undefined)[]): boolean {
  const info = stat(`${state.worktree}/${path}`);
  // A character takes at most three bytes. A larger file is not read.
  const mayMatch = info?.isFile && texts.some((text) => info.size <= 3 * (text?.length ?? -1));
  return Boolean(mayMatch) && texts.includes(decode(Deno.readFileSync(`${state.worktree}/${path}`)));
}

/** Writes a file of the worktree. What was there is kept, unless it is one of oah's `own` texts. */
export function rewrite(task: Task, path: string, text: string, own: (string | undefined)[] = []): void {
  if (!holdsOneOf(task, path, [text, ...own])) {
    setAside(task, [path], "Edited, and then written anew", "copy");
  }
  writeText(`${task.state.worktree}/${path}`, text);
}
