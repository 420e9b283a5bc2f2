import { type Git, splitNul } from "../platform/git.ts";
import { linesOf, unique } from "../platform/text.ts";
import { isProtected } from "./scope.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import type { Task } from "./task.ts";

export const AUTHOR_TRAILER = "Agent-Engine";
export const TASK_TRAILER = "Oah-Task";
/** The body of the commit that holds `init`'s files, by which oah knows that commit again. */
export const SET_UP_BODY = "oah init wrote these files. They tell oah and coding agents how to\n" +
  "set this project up, and which checks every change must pass.";
export const HUMAN = "human";
export const UNKNOWN = "unknown";
/** As many ids as every system takes on one command line. */
const MAX_OWN = 400;

interface Commit {
  sha: string;
  parent: string;
  /** The author's time and the subject, which a rebase keeps. */
  key: string;
  engines: string[];
  byOah: boolean;
  /** It says that it holds `init`'s files. */
  isSetUp: boolean;
}

export async function commitsIn(task: Task, range: string[]): Promise<Commit[]> {
  const listing = await task.git.run([
    "log",
    "-z",
    "--no-show-signature",
    "--format=%H %P%n%at %s%n%(trailers:only,unfold)%x01%b",
    ...range,
  ]);
  return splitNul(listing).map((entry) => {
    const [fields = "", body = ""] = entry.split("\x01");
    const [ids = "", key = "", ...trailers] = linesOf(fields);
    const [sha = "", parent = ""] = ids.split(" ");
    const isSetUp = body.startsWith(SET_UP_BODY);
    const values = (name: string) =>
      trailers.filter((line) => line.toLowerCase().startsWith(`${name.toLowerCase()}:`))
        .map((line) => line.slice(name.length + 1).trim());
    const coAuthors = values("Co-authored-by").flatMap((who) =>
      /\b(claude|codex)\b.*@(anthropic|openai)\.com/i.exec(who.slice(0, 400))?.[1] ?? []
    );
    return {
      sha,
      parent,
      key,
      engines: [...values(AUTHOR_TRAILER), ...coAuthors.map((name) => name.toLowerCase())],
      byOah: values(TASK_TRAILER).length > 0 || isSetUp,
      isSetUp,
    };
  });
}

/** In a private project no trailer tells oah's commits, so the task's own record does. */
async function markingOwn(task: Task, commits: Commit[]): Promise<Commit[]> {
  const { rules, commit: { made } } = task.state;
  if (!rules.isPrivate || made.length === 0) return commits;
  const own = await commitsIn(task, ["--no-walk", "--ignore-missing", ...made.slice(-MAX_OWN)]);
  return commits.map((each) => ({ ...each, byOah: own.some(({ key }) => key === each.key) }));
}

/** The tasks that commits name as theirs, each with its newest commit. A squash has trailers in mid-message. */
export async function tasksNamedIn(git: Git, ...range: string[]): Promise<Map<string, string>> {
  const listing = await git.run(["log", "-z", "--no-show-signature", "--format=%H%n%B", ...range, "--"]);
  const trailer = new RegExp(`^${TASK_TRAILER}: ([A-Za-z0-9][\\w.-]{0,63})$`, "gm");
  const named = new Map<string, string>();
  for (const entry of splitNul(listing)) {
    for (const [, name] of entry.matchAll(trailer)) {
      if (!named.has(name!)) named.set(name!, linesOf(entry)[0]!);
    }
  }
  return named;
}

/** Everyone who wrote any of `base..head`: what the commits say, and what oah saw. */
export async function authorsOf(task: Task, head: string): Promise<string[]> {
  const { base, authors, handCommits } = task.state;
  const commits = await markingOwn(task, await commitsIn(task, [`${base}..${head}`]));
  const named = commits.flatMap(({ key, engines, byOah }) =>
    engines.length > 0 || byOah ? engines : [handCommits.includes(key) ? HUMAN : UNKNOWN]
  );
  return unique([...authors, ...named]);
}

/** Takes on edits and commits that oah did not see being made. */
export async function adoptWork(
  task: Task,
  snapshot: Snapshot,
  content: string,
  author: string,
): Promise<void> {
  const { base, start, record } = task.state;
  const commits = author === HUMAN
    ? await markingOwn(task, await commitsIn(task, [snapshot.head, "--not", base, start]))
    : [];
  // An amended commit still has oah's trailers, so nothing in it names the person.
  const made = commits.length > 0 && task.state.commit.open?.head;
  const isAmended = made && !commits.some(({ sha }) => sha === made) &&
    (await commitsIn(task, ["--no-walk", made])).some(({ parent }) =>
      commits.some((each) => each.parent === parent)
    );
  task.record({
    type: "adopted",
    author: isAmended || snapshot.dirty.some((path) => !isProtected(path) && path !== record.path)
      ? author
      : null,
    content,
    commits: commits.filter(({ engines, byOah }) => engines.length === 0 && !byOah).map(({ key }) => key),
  });
}
