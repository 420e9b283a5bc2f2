// Roles and skills as a commit has them. What a task's base commit says, its own branch cannot change.
import { type Committed, listCommitted } from "../platform/committed.ts";
import type { Git } from "../platform/git.ts";

export const ROLES_FOLDER = ".oah/roles";
/** Where the engines look for skills. */
export const SKILL_FOLDERS = [".claude/skills", ".agents/skills", ".codex/skills"] as const;

/** One git call serves a whole run. Links are passed over, since they could lead to the branch's files. */
export function rolesAndSkillsAt(git: Git, base: string): Promise<Committed[]> {
  return listCommitted(git, base, [ROLES_FOLDER, ...SKILL_FOLDERS]);
}
