import { basename } from "pathe";
import architect from "../../templates/roles/architect.md" with { type: "text" };
import builder from "../../templates/roles/builder.md" with { type: "text" };
import committer from "../../templates/roles/committer.md" with { type: "text" };
import corrector from "../../templates/roles/corrector.md" with { type: "text" };
import debuggerRole from "../../templates/roles/debugger.md" with { type: "text" };
import experimenter from "../../templates/roles/experimenter.md" with { type: "text" };
import planner from "../../templates/roles/planner.md" with { type: "text" };
import repairer from "../../templates/roles/repairer.md" with { type: "text" };
import resolver from "../../templates/roles/resolver.md" with { type: "text" };
import rethinker from "../../templates/roles/rethinker.md" with { type: "text" };
import reviewer from "../../templates/roles/reviewer.md" with { type: "text" };
import { readCommitted } from "../platform/committed.ts";
import { refuse } from "../platform/errors.ts";
import { checkText, listFolder, lstat, requireText } from "../platform/files.ts";
import { suggestion } from "../platform/schema.ts";
import { encode, linesOf, shortSha } from "../platform/text.ts";
import type { Approach } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { ROLES_FOLDER, rolesAndSkillsAt } from "./committed.ts";

const MAX_ROLE_BYTES = 8 << 10;

/**
 * A role prompt says how to go about a job. The intent, the checks, the rules and the form of the answer stand
 * in templates/briefs/, which no project can override.
 */
export const ROLES = {
  planner,
  builder,
  experimenter,
  repairer,
  corrector,
  debugger: debuggerRole,
  resolver,
  committer,
  rethinker,
  architect,
  reviewer,
};

export type Role = keyof typeof ROLES;

export const APPROACH_ROLES: Record<Approach, Role> = { "rethink": "rethinker", "third-way": "architect" };

const ROLE_NAMES = Object.keys(ROLES) as Role[];

const isFileOf = (role: Role, path: string): boolean => path.toLowerCase() === `${ROLES_FOLDER}/${role}.md`;

/** The prompt that a project's file gives. In it, `{{default}}` stands for oah's own. */
function promptIn(role: Role, text: string, name: string): string {
  if (encode(text).length > MAX_ROLE_BYTES) refuse("OAH_ROLE_INVALID", `${name} is larger than 8 KiB.`);
  const own = ROLES[role].trim();
  return linesOf(checkText(text, name)).join("\n").replace("{{default}}", () => own).trim() || own;
}

/** From the base commit, so that a branch cannot rewrite what its own workers and reviewer are told. */
export async function rolePrompt({ session: { git }, state: { base } }: Task, role: Role): Promise<string> {
  const files = (await rolesAndSkillsAt(git, base)).filter(({ path }) => isFileOf(role, path));
  const [text = ""] = await readCommitted(git, files);
  return promptIn(role, text, `${shortSha(base)}:${files[0]?.path}`);
}

export async function asRole(task: Task, role: Role, brief: string): Promise<string> {
  return `${await rolePrompt(task, role)}\n\n${brief}`;
}

interface Catalogue {
  roles: { name: Role; file: string | null; prompt: string }[];
  /** Why each other file in the folder has no effect. */
  skipped: string[];
}

/** The roles as they will be once the checkout's files are committed. */
export function rolesIn(root: string): Catalogue {
  const paths = listFolder(`${root}/${ROLES_FOLDER}`).map(({ name }) => `${ROLES_FOLDER}/${name}`).sort();
  const isRegular = (path: string) => lstat(`${root}/${path}`)?.isFile;
  const roles = ROLE_NAMES.map((name) => {
    const file = paths.find((path) => isFileOf(name, path) && isRegular(path)) ?? null;
    return { name, file, prompt: promptIn(name, file ? requireText(`${root}/${file}`) : "", file ?? name) };
  });
  const skipped = paths.filter((path) => roles.every(({ file }) => file !== path)).map((path) =>
    isRegular(path)
      ? `${path} is named after no role.${suggestion(basename(path, ".md"), ROLE_NAMES)}`
      : `${path} is not a regular file.`
  );
  return { roles, skipped };
}
