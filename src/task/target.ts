import { isAbsolute } from "pathe";
import { exists } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { fetchTarget } from "../platform/remote.ts";
import { linesOf } from "../platform/text.ts";
import type { Task } from "./task.ts";

/** git reads a remote such as `../project.git` from the checkout that it runs in, so that must be the user's. */
function usersGit({ session: { git }, state: { checkout } }: Task): Git {
  return exists(`${checkout}/.git`) ? git.at(checkout) : git;
}

/** The commit that the task's target is at now. */
export function fetchTip(task: Task): Promise<string> {
  return fetchTarget(usersGit(task), task.state.target, task.settings.preflight.fetch_timeout);
}

/** The task's worktree where the remote can be reached from there, so that a pre-push hook sees what is pushed. */
export async function pushingGit(task: Task, remote: string): Promise<Git> {
  // That hook has the token to push with, and in a factory's worktree it may be a worker's that nobody has seen.
  if (task.state.remedy?.issue) return usersGit(task);
  const urls = linesOf(await task.git.ask(["remote", "get-url", "--push", "--all", "--", remote]) ?? "");
  const isRelative = (url: string) => !isAbsolute(url) && !/^(~|[^/]+:)/.test(url);
  return urls.some(isRelative) ? usersGit(task) : task.git;
}
