// What a task's base commit says about roles and skills. Its own branch cannot change that.
import { type Git, splitNul } from "../platform/git.ts";

export const ROLES_FOLDER = ".oah/roles";
/** Where the engines look for skills, in a project and in a home folder. */
export const SKILL_FOLDERS = [".claude/skills", ".agents/skills", ".codex/skills"];

export interface Committed {
  path: string;
  blob: string;
  bytes: number;
}

/** The regular files in those folders. One git call serves a whole run. */
export async function listCommitted(git: Git, commit: string): Promise<Committed[]> {
  const args = ["ls-tree", "-r", "-z", "-l", "--full-tree", commit, "--", ROLES_FOLDER, ...SKILL_FOLDERS];
  return splitNul(await git.remember(args)).flatMap((entry) => {
    const [, blob, bytes, path] = /^100\d+ blob (\w+) +(\d+)\t(.+)$/s.exec(entry) ?? [];
    return path ? { path, blob: blob!, bytes: Number(bytes) } : [];
  });
}

/** The files' texts, in order, without byte order marks. */
export async function readCommitted(git: Git, files: Committed[]): Promise<string[]> {
  if (files.length === 0) return [];
  const divider = crypto.randomUUID();
  const input = files.map(({ blob }) => `${blob}\n`).join("");
  const output = await git.run(["cat-file", `--batch=${divider}`], { input });
  return `\n${output}`.split(`\n${divider}\n`).slice(1).map((text) => text.replace(/^\ufeff/, ""));
}
