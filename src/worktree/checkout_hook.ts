// The project's post-checkout hook, for a new worktree. It may need what set-up installs, or set-up what it makes.
import { resolve } from "pathe";
import { exists, remove, writeText } from "../platform/files.ts";
import { posixWord } from "../platform/shell_words.ts";
import { gitFolder } from "../platform/snapshot.ts";
import { lastLines } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { gitWithHooks } from "./hooked_git.ts";
import { hookOptions } from "./net/worktree_hooks.ts";

const markOf = ({ state }: Task): string => `${gitFolder(state.worktree)}/oah-post-checkout-due`;

/** Runs the hook as `git worktree add` would. Returns its output if it failed, and null if there is no such hook. */
async function runHook(task: Task): Promise<string[] | "passed" | null> {
  const { git, state: { worktree } } = task;
  const asked = ["rev-parse", "HEAD", "--git-path", "hooks/post-checkout"];
  const [head = "", path = ""] = (await git.run([...await hookOptions(task), ...asked])).split("\n");
  const hook = resolve(worktree, path);
  if (!exists(hook)) return null;
  // An alias starts in git's own shell, also on Windows.
  const alias = `alias.oah-hook=!unset GIT_DIR; hook=${posixWord(hook)}; [ ! -x "$hook" ] || "$hook"`;
  const words = ["-c", alias, "oah-hook", "0".repeat(head.length), head, "1"];
  const { ok, stdout, stderr } = await gitWithHooks(task, "the post-checkout hook", words);
  task.session.signal.throwIfAborted();
  return ok ? "passed" : lastLines(`${stdout}\n${stderr}`, 1);
}

function report(task: Task, outcome: Awaited<ReturnType<typeof runHook>>): void {
  if (!Array.isArray(outcome)) return;
  const text = ["the post-checkout hook failed in the worktree", ...outcome].join(": ");
  task.session.report({ kind: "did", ok: false, text });
}

/** A hook that fails now, or is not there yet, gets its turn after set-up. */
export async function runCheckoutHook(task: Task): Promise<void> {
  const outcome = await runHook(task);
  const { setup, copy } = task.settings.worktree;
  if (setup.length + copy.length === 0) report(task, outcome);
  else if (outcome !== "passed") writeText(markOf(task), "");
}

/** As in git, the checkout stands even if the hook fails. */
export async function runCheckoutHookIfDue(task: Task): Promise<void> {
  if (!exists(markOf(task))) return;
  report(task, await runHook(task));
  remove(markOf(task));
}
