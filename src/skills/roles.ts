import architect from "../../templates/roles/architect.md" with { type: "text" };
import builder from "../../templates/roles/builder.md" with { type: "text" };
import committer from "../../templates/roles/committer.md" with { type: "text" };
import corrector from "../../templates/roles/corrector.md" with { type: "text" };
import planner from "../../templates/roles/planner.md" with { type: "text" };
import repairer from "../../templates/roles/repairer.md" with { type: "text" };
import resolver from "../../templates/roles/resolver.md" with { type: "text" };
import rethinker from "../../templates/roles/rethinker.md" with { type: "text" };
import reviewer from "../../templates/roles/reviewer.md" with { type: "text" };
import { refuse } from "../platform/errors.ts";
import { checkText } from "../platform/files.ts";
import { linesOf, shortSha } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { listCommitted, readCommitted, ROLES_FOLDER } from "./at_base.ts";

const MAX_ROLE_BYTES = 8 << 10;

/**
 * A role prompt says how to go about a job. The intent, the checks, the rules and the form of the answer stand
 * in templates/briefs/, which no project can override.
 */
export const ROLES = {
  planner,
  builder,
  repairer,
  corrector,
  resolver,
  committer,
  rethinker,
  architect,
  reviewer,
};

export type Role = keyof typeof ROLES;

export const isFileOf = (role: Role, path: string): boolean =>
  path.toLowerCase() === `${ROLES_FOLDER}/${role}.md`;

/** The prompt that a project's file gives. In it, `{{default}}` stands for oah's own. */
export function overridden(role: Role, text: string, name: string): string {
  const own = ROLES[role].trim();
  return linesOf(checkText(text, name)).join("\n").replaceAll("{{default}}", () => own).trim() || own;
}

export function checkRoleSize(bytes: number, name: string): void {
  if (bytes > MAX_ROLE_BYTES) refuse("OAH_ROLE_INVALID", `${name} is larger than 8 KiB.`);
}

/** From the base commit, so that a branch cannot rewrite what its own workers and reviewer are told. */
export async function rolePrompt({ session: { git }, state: { base } }: Task, role: Role): Promise<string> {
  const file = (await listCommitted(git, base)).find(({ path }) => isFileOf(role, path));
  if (!file) return ROLES[role].trim();
  const name = `${shortSha(base)}:${file.path}`;
  checkRoleSize(file.bytes, name);
  return overridden(role, (await readCommitted(git, [file]))[0]!, name);
}

export async function asRole(task: Task, role: Role, brief: string): Promise<string> {
  return `${await rolePrompt(task, role)}\n\n${brief}`;
}
