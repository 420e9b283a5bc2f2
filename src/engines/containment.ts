import shim from "../../templates/worker-git.sh" with { type: "text" };
import type { Env } from "../platform/context.ts";
import { readText, writeText } from "../platform/files.ts";
import { listSeparator } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import type { Task } from "../task/task.ts";
import { worktreeEnv } from "../worktree/environment.ts";
import { withoutPush } from "../worktree/no_push.ts";
import { hidingFolders } from "./withholding.ts";

/**
 * These belong to the Claude Code session that started oah: inside one, another refuses to start, and a bare one
 * reads no sign-in and runs no hook. oah's own are set for each call.
 */
const NOT_INHERITED =
  /^(CLAUDECODE|CLAUDE_(PROJECT_DIR|CODE_(SIMPLE|MESSAGING_TOKEN))|OAH_(SCHEMA|DIFF|STEP|EFFORT|HOOK_ROOT|HASHLINE|OUTBOX|COST_FILE))$/;

/** Claude Code hides its own token from what it starts, so one who leads oah from there gives it under oah's name. */
export function inheritable({ OAH_CLAUDE_TOKEN: token, ...env }: Env): Env {
  const kept = Object.entries(env).filter(([name]) => !NOT_INHERITED.test(name));
  return { ...token ? { CLAUDE_CODE_OAUTH_TOKEN: token } : {}, ...Object.fromEntries(kept) };
}

/** A worker's environment: no pushes, and a `git` that refuses to change what all worktrees share. */
export async function workerEnv(task: Task, folder: string): Promise<Env> {
  const { session } = task;
  const bin = `${session.stateDir}/worker-bin`;
  if (readText(`${bin}/git`) !== shim) writeText(`${bin}/git`, shim, 0o755);
  const env = await withoutPush(session, worktreeEnv(task, folder));
  return {
    ...inheritable(env),
    PATH: [bin, ...hidingFolders(task), env.PATH].join(listSeparator(session.platform)),
    OAH_GIT: session.env.OAH_GIT ?? findProgram("git", session) ?? "",
    OAH_GIT_COMMON_DIR: session.commonDir,
    OAH_WORKER: "1",
    OAH_TASK: task.name,
  };
}
