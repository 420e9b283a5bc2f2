// What would keep a worker's edit out of the commit, and the user's files that git does not watch.
import { lstat, MAX_INPUT_BYTES, stat, writeText } from "../platform/files.ts";
import { Git, joinNul, splitNul } from "../platform/git.ts";
import { ledgerFile, packetFile, RULE_FILES, RULE_PATHS } from "../platform/paths.ts";
import { capped, sha256 } from "../platform/text.ts";
import type { Unseen } from "../task/events.ts";
import type { TaskState } from "../task/state.ts";
import { Task } from "../task/task.ts";
import { BY_PRODUCT, listIgnored } from "./handiwork.ts";
import { setAside } from "./set_aside.ts";

/** Tracked files that git has been told not to look at. */
export async function listOverlooked(git: Git): Promise<string[]> {
  return splitNul(await git.run(["ls-files", "-z", "-v"])).filter((entry) => /^[a-zS]/.test(entry))
    .map((entry) => entry.slice(2)).filter((path) => lstat(`${git.cwd}/${path}`));
}

/** One past its limit is not read, and differs from any that is. */
async function digestOwnFiles({ name, worktree, rules }: TaskState): Promise<Record<string, string | null>> {
  const paths = [packetFile(name), ledgerFile(name), ...rules.isPrivate ? RULE_PATHS : []];
  return Object.fromEntries(
    await Promise.all(paths.map(async (path) => {
      const info = stat(`${worktree}/${path}`);
      const isRead = info?.isFile && info.size <= MAX_INPUT_BYTES;
      return [path, isRead ? await sha256(Deno.readFileSync(`${worktree}/${path}`)) : null];
    })),
  );
}

export async function listUnseen({ git, state }: Task): Promise<Unseen> {
  const [ignored, overlooked, ownFiles] = await Promise.all([
    state.own ? [] : listIgnored(git),
    listOverlooked(git),
    digestOwnFiles(state),
  ]);
  return { ignored: ignored.filter((path) => !BY_PRODUCT.test(path)), overlooked, ownFiles };
}

/**
 * After a call: the packet and the ledger, if the worker changed them. Private rules are put back at once, since no
 * diff would show them, and the next task would be judged by them.
 */
export async function ownFilesChanged(task: Task, { ownFiles = {} }: Unseen): Promise<string[]> {
  const { rules, settings, worktree } = task.state;
  const now = await digestOwnFiles(task.state);
  const changed = Object.keys(ownFiles).filter((path) => ownFiles[path] !== now[path]);
  const texts = { ...rules, config: settings };
  for (const [name, path] of Object.entries(RULE_FILES).filter(([, path]) => changed.includes(path))) {
    setAside(task, [path], "A worker changed your rules, and oah put them back");
    const text = texts[name as keyof typeof RULE_FILES];
    if (text !== null) writeText(`${worktree}/${path}`, text);
  }
  return changed.filter((path) => !RULE_PATHS.includes(path));
}

/** After a call: lets git see what the worker hid from it. Returns whether there was any such thing. */
export async function exposeUnseen(task: Task, before: Unseen, repositories: string[]): Promise<boolean> {
  const { git, state } = task;
  const overlooked = [...new Set(await listOverlooked(git)).difference(new Set(before.overlooked))];
  for (const flag of overlooked.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
    await git.run(["update-index", flag, "-z", "--stdin"], { input: joinNul(overlooked) });
  }
  if (state.own) {
    const inner = repositories.map((path) => `${path}.git`);
    setAside(task, inner, "A worker made a repository inside this one, which hid its files");
    return overlooked.length + inner.length > 0;
  }
  const gone = before.ignored.filter((path) => !lstat(`${git.cwd}/${path}`));
  if (gone.length > 0) {
    task.notice(
      "OAH_SHARED_STATE_CHANGED",
      `Ignored files of yours went missing during a call: ${capped(gone, 6).join(", ")}.`,
    );
  }
  return overlooked.length > 0;
}
