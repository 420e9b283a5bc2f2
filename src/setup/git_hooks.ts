import { basename, dirname, relative } from "pathe";
import preCommit from "../../templates/hooks/pre-commit.sh" with { type: "text" };
import prePush from "../../templates/hooks/pre-push.sh" with { type: "text" };
import { ownProgram } from "../engines/kit.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import { exists, lstat, stat } from "../platform/files.ts";
import { isWithin } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { readExactly } from "../platform/settings_edit/user_file.ts";
import { posixWord } from "../platform/shell_words.ts";
import { realPath } from "../platform/site.ts";
import { fill } from "../platform/text.ts";

const SCRIPTS = { "pre-push": prePush, "pre-commit": preCommit };
export type GitHookName = keyof typeof SCRIPTS;
export const GIT_HOOKS = Object.keys(SCRIPTS) as GitHookName[];

export const ABOUT_GIT = "a hook for git";
export const BACKUP = ".oah.bak";
const SHELL_SCRIPT = /^(?!#!)|^#!.*\b(ba|da|k|z)?sh\b/;

export interface GitHook {
  name: GitHookName;
  path: string;
  changes: SettingsChange[];
  /** Why the changes are not made unasked. With no changes, they cannot be made at all. */
  objection: Refusal | null;
}

/** Where git will look, or the script that husky runs from there: what lies in its `_` folder is generated. */
async function hookFile(
  { git, root }: Session,
  name: GitHookName,
): Promise<{ file: string; isHusky: boolean }> {
  const folder = await git.run(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  const isHusky = basename(folder) === "_" && isWithin(root, folder) &&
    (basename(dirname(folder)) === ".husky" || exists(`${folder}/h`));
  return { file: `${isHusky ? dirname(folder) : folder}/${name}`, isHusky };
}

const foreign = (message: string, next?: string): Refusal => ({ code: "OAH_HOOK_FOREIGN", message, next });

/** oah's lines go at the top of a shell script, which then goes on as before. Without one, oah writes the file. */
export async function gitHook(session: Session, name: GitHookName): Promise<GitHook> {
  const { root, commonDir, platform } = session;
  const { file, isHusky } = await hookFile(session, name);
  const real = realPath(file);
  const isInGit = isWithin(realPath(commonDir), real);
  const path = isWithin(root, file) && !isWithin(commonDir, file) ? relative(root, file) : file;
  // Programs with a window often run git without the user's PATH. A file that may be committed gets no machine path.
  const fallback = isInGit ? ` || command -v ${posixWord(ownProgram(session).replace(/\.cmd$/, ""))}` : "";
  const lines = fill(SCRIPTS[name], { fallback });
  const markers = { begin: `# OAH:${name.toUpperCase()}:BEGIN`, end: `# OAH:${name.toUpperCase()}:END` };
  const head = `#!/bin/sh\n# Written by oah.\n${markers.begin}\n`;
  const tail = `${markers.end}\n[ ! -x "$0${BACKUP}" ] || exec "$0${BACKUP}" "$@"\n`;
  const about = ABOUT_GIT;
  const whole: SettingsChange = {
    kind: "file",
    path,
    about,
    text: head + lines + tail,
    executable: true,
    mark: head,
  };
  const byHand =
    `Have it run "oah hook ${name}" with its input, or leave it out: oah hooks install claude codex`;
  const impossible = (why: string) => ({
    name,
    path,
    changes: [],
    objection: foreign(`${path} ${why}.`, byHand),
  });

  if (stat(dirname(file))?.isDirectory === false) {
    return impossible("cannot exist, since core.hooksPath turns hooks off");
  }
  const { value: text, problem } = await checked(() => readExactly(real, path));
  if (problem) return impossible("is not a script");
  const objection = isInGit || isWithin(root, real)
    ? null
    : foreign(`${real} lies outside this repository, and may serve others.`);
  if (text === null || (text.startsWith(head) && text.endsWith(tail))) {
    return { name, path, changes: [whole], objection };
  }
  const isOff = !isHusky && platform !== "windows" && !((stat(real)?.mode ?? 0) & 0o100);
  if (isOff) return impossible("is not executable, so git does not run it");
  if (SHELL_SCRIPT.test(text) || isHusky) {
    return {
      name,
      path,
      changes: [{ kind: "block", path, about, ...markers, text: lines, first: true }],
      objection,
    };
  }
  if (lstat(file)?.isSymlink || exists(file + BACKUP)) {
    return impossible("is not a shell script, and cannot be moved aside");
  }
  return {
    name,
    path,
    changes: [{ kind: "file", path: path + BACKUP, about, text, executable: true }, whole],
    objection: foreign(
      `${path} is not a shell script. oah can keep it as ${name}${BACKUP}, and run it after its own.`,
    ),
  };
}
