import { basename, dirname, join, normalize } from "pathe";
import { readCommitted } from "../platform/committed.ts";
import type { Stage } from "../platform/config.ts";
import type { Env } from "../platform/context.ts";
import { messageOf } from "../platform/errors.ts";
import { requireText, stat } from "../platform/files.ts";
import { homeFolder, isWithin } from "../platform/paths.ts";
import { unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { rolesAndSkillsAt, SKILL_FOLDERS } from "./committed.ts";
import { OWN_SKILLS } from "./own.ts";
import { checkSkillSize, MAX_SKILL_BYTES, parseSkill, type Skill, SKILL_FILE } from "./skill.ts";

/** In one folder. */
const MAX_SKILLS = 500;

interface Found {
  /** One for each name: the project's before the user's, and the user's before oah's own. */
  skills: Skill[];
  /** Why each of the others cannot be used. */
  skipped: string[];
}

interface Candidate {
  name: string;
  read(): Promise<Skill>;
}

/** Claude Code's, the shared one that Codex reads, and Codex's own. */
export function userFolders(env: Env): [claude: string, agents: string, codex: string] {
  const home = homeFolder(env);
  return [
    join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "skills"),
    join(home, ".agents/skills"),
    join(env.CODEX_HOME || join(home, ".codex"), "skills"),
  ];
}

const projectFolders = (root: string): string[] => SKILL_FOLDERS.map((folder) => `${root}/${folder}`);

/** The folders in `parent` that hold `file`. What cannot be looked into, such as a loop of links, holds nothing. */
export function foldersWith(parent: string, file: string): string[] {
  const orElse = <T>(look: () => T, fallback: T): T => {
    try {
      return look();
    } catch {
      return fallback;
    }
  };
  return orElse(() => [...Deno.readDirSync(parent)], []).map(({ name }) => `${parent}/${name}`).sort()
    .filter((folder) => orElse(() => Deno.statSync(`${folder}/${file}`).isFile, false)).slice(0, MAX_SKILLS);
}

function onDisk(parents: string[], origin: Skill["origin"], wanted = (_file: string) => true): Candidate[] {
  return parents.flatMap((parent) => foldersWith(parent, SKILL_FILE)).flatMap((folder) => {
    const [name, file] = [basename(folder), `${folder}/${SKILL_FILE}`];
    const read = () => {
      checkSkillSize(stat(file)?.size ?? 0, file);
      return parseSkill({ name, origin, folder, text: requireText(file) }, file);
    };
    return wanted(file) ? { name, read } : [];
  });
}

async function atBase({ session: { git }, state: { base } }: Task): Promise<Candidate[]> {
  const committed = await rolesAndSkillsAt(git, base);
  const files = SKILL_FOLDERS.flatMap((parent) =>
    committed.filter(({ path, bytes }) =>
      basename(path) === SKILL_FILE && dirname(dirname(path)) === parent && bytes <= MAX_SKILL_BYTES
    ).slice(0, MAX_SKILLS)
  );
  const texts = await readCommitted(git, files);
  return files.map(({ path }, index) => {
    const name = basename(dirname(path));
    return {
      name,
      read: () => parseSkill({ name, origin: "project", folder: null, text: texts[index]! }, path),
    };
  });
}

async function gather(candidates: Candidate[]): Promise<Found> {
  const own = [...OWN_SKILLS].map(([name, text]) => (
    { name, read: () => parseSkill({ name, origin: "oah", folder: null, text }, name) }
  ));
  const skills = new Map<string, Skill>();
  const skipped: string[] = [];
  for (const { name, read } of [...candidates, ...own]) {
    try {
      if (!skills.has(name.toLowerCase())) skills.set(name.toLowerCase(), await read());
    } catch (error) {
      skipped.push(messageOf(error));
    }
  }
  return { skills: [...skills.values()], skipped };
}

/** The skills that are there for work in these checkouts. */
export function findSkills(env: Env, roots: string[]): Promise<Found> {
  return gather([
    ...onDisk(unique(roots).flatMap(projectFolders), "project"),
    ...onDisk(userFolders(env), "user"),
  ]);
}

/** A reviewer gets the base commit's skills, and none that the change under review could have written. */
export async function skillsFor(task: Task, stage: Stage): Promise<Found> {
  const { env } = task.session;
  const { worktree, checkout } = task.state;
  // The checkout's too, since many projects have git ignore these folders.
  if (stage !== "review") return await findSkills(env, [worktree, checkout]);
  const real = (path: string) => normalize(Deno.realPathSync(path));
  const isOutside = (file: string) => !isWithin(real(worktree), real(file));
  return await gather([...await atBase(task), ...onDisk(userFolders(env), "user", isOutside)]);
}
