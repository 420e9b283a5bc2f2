// Roles and skills as a commit has them. What a task's base commit says, its own branch cannot change.
import { type Git, splitNul } from "../platform/git.ts";

export const ROLES_FOLDER = ".oah/roles";
/** Where the engines look for skills. */
export const SKILL_FOLDERS = [".claude/skills", ".agents/skills", ".codex/skills"] as const;

export interface Committed {
  path: string;
  blob: string;
  bytes: number;
  mode: "plain" | "executable" | "link";
}

/** Every file of a commit, or those in `folders`. */
export async function listCommit(git: Git, commit: string, folders: string[] = []): Promise<Committed[]> {
  const args = ["ls-tree", "-r", "-z", "-l", "--full-tree", commit, "--", ...folders];
  return splitNul(await git.remember(args)).flatMap((entry): Committed[] => {
    const [, octal, blob, bytes, path] = /^(\d+) blob (\w+) +(\d+)\t(.+)$/s.exec(entry) ?? [];
    const mode = octal === "120000" ? "link" : octal === "100755" ? "executable" : "plain";
    return path ? [{ path, blob: blob!, bytes: Number(bytes), mode }] : [];
  });
}

/** One git call serves a whole run. Links are passed over, since they could lead to the branch's files. */
export async function rolesAndSkillsAt(git: Git, base: string): Promise<Committed[]> {
  return (await listCommit(git, base, [ROLES_FOLDER, ...SKILL_FOLDERS])).filter(({ mode }) =>
    mode !== "link"
  );
}

/** The files' texts, in order. */
export async function readCommitted(git: Git, files: Committed[]): Promise<string[]> {
  if (files.length === 0) return [];
  const divider = crypto.randomUUID();
  const input = files.map(({ blob }) => `${blob}\n`).join("");
  const output = await git.run(["cat-file", `--batch=${divider}`], { input });
  return `\n${output}`.split(`\n${divider}\n`).slice(1);
}
