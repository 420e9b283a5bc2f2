// What an install may depend on, beside the files of the commit.
import { basename } from "pathe";
import { ifReadable, stat } from "../platform/files.ts";
import { homeFolder } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import { digestOf } from "../platform/text.ts";
import { isPackageSetting } from "../task/lock_files.ts";
import type { Task } from "../task/task.ts";
import { filesToCopy } from "./copies.ts";

/** These differ from one terminal or agent to the next. One that is missing here only costs an install. */
const OF_THE_TERMINAL =
  /^(_|(OLD)?PWD|SHLVL|COLUMNS|LINES|WINDOWID|GPG_TTY|(TERM|SSH|TMUX|KITTY|ITERM|VSCODE|WT|OAH|CLAUDE|CODEX)(_.*)?|.*SESSION_?ID)$/;
const USERS_SETTINGS = [
  ".npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pnpm/rc Library/Preferences/pnpm/rc .tool-versions .config/mise/config.toml",
  ".config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/pypoetry/config.toml .bundle/config",
  ".config/composer/config.json .cargo/config.toml .config/go/env",
].flatMap((line) => line.split(" "));
const TOOLS = "node npm pnpm yarn bun deno python3 python uv poetry ruby php cargo go".split(" ");

function versionOf(file: string | null): unknown {
  const info = file ? ifReadable(() => stat(file)) : null;
  return info && [info.size, info.mtime, info.ino];
}

/** Changes with the set-up, the copied files, the variables, the user's own settings for package managers, and the tools. */
export async function digestOfInputs(task: Task, folder: string): Promise<string> {
  const { settings, session, state } = task;
  return await digestOf(
    folder,
    settings.worktree,
    (await filesToCopy(task, state.checkout)).map((path) => [path, versionOf(`${state.checkout}/${path}`)]),
    Object.entries(session.env).filter(([name]) => !OF_THE_TERMINAL.test(name)).sort(),
    USERS_SETTINGS.map((path) => versionOf(`${homeFolder(session.env)}/${path}`)),
    TOOLS.map((name) => versionOf(findProgram(name, session))),
  );
}

const HAS_SCRIPT: Record<string, RegExp> = {
  "package.json": /"((pre|post)?(install|prepare)|prepublish|dependencies)"\s*:\s*"/,
  "composer.json": /"(pre|post)-[\w-]+"\s*:/,
};

/** Whether an install that read these files has run the project's own code, which may look at anything. */
export const ranOwnCode = (folder: string, read: string[]): boolean =>
  read.some((path) => {
    const file = `${folder}/${path}`;
    if (!stat(file)?.isFile || stat(file)!.size === 0) return false;
    return HAS_SCRIPT[basename(path)]?.test(Deno.readTextFileSync(file)) ??
      (/\.(py|gemspec|gyp|c?js)$/.test(path) ||
        !(isPackageSetting(path) || /(\.md|LICEN[CS]E)$/i.test(path)));
  });
