import shim from "../../templates/worker-git.sh" with { type: "text" };
import type { Env } from "../platform/context.ts";
import { readText, writeText } from "../platform/files.ts";
import { listSeparator } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import { worktreeEnv } from "../task/environment.ts";
import { withoutPush } from "../task/no_push.ts";
import type { Task } from "../task/task.ts";
import { hidingFolders } from "./withholding.ts";

/** The first two mark a Claude Code session, inside which another refuses to start; the rest are per call. */
const NOT_INHERITED = /^(CLAUDECODE|CLAUDE_PROJECT_DIR|OAH_(SCHEMA|DIFF|STEP|EFFORT|HOOK_ROOT|HASHLINE))$/;

export const inheritable = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !NOT_INHERITED.test(name)));

/** A worker's environment: no pushes, and a `git` that refuses to change what all worktrees share. */
export async function workerEnv(task: Task): Promise<Env> {
  const { session } = task;
  const folder = `${session.stateDir}/worker-bin`;
  if (readText(`${folder}/git`) !== shim) writeText(`${folder}/git`, shim, 0o755);
  const env = await withoutPush(session, worktreeEnv(task));
  return {
    ...inheritable(env),
    PATH: [folder, ...hidingFolders(task), env.PATH].join(listSeparator(session.platform)),
    OAH_GIT: session.env.OAH_GIT ?? findProgram("git", session) ?? "",
    OAH_GIT_COMMON_DIR: session.commonDir,
    OAH_WORKER: "1",
    OAH_TASK: task.name,
  };
}
