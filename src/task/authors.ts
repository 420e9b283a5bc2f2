import { splitNul } from "../platform/git.ts";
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

interface Commit {
  sha: string;
  /** The author's time and the subject, which a rebase keeps. */
  key: string;
  engines: string[];
  byOah: boolean;
}

export async function commitsIn(task: Task, range: string[]): Promise<Commit[]> {
  const listing = await task.git.run([
    "log",
    "-z",
    "--no-show-signature",
    "--format=%H%n%at %s%n%(trailers:only,unfold)",
    ...range,
  ]);
  return splitNul(listing).map((entry) => {
    const [sha = "", key = "", ...trailers] = linesOf(entry);
    const values = (name: string) =>
      trailers.filter((line) => line.toLowerCase().startsWith(`${name.toLowerCase()}:`))
        .map((line) => line.slice(name.length + 1).trim());
    const coAuthors = values("Co-authored-by").flatMap((who) =>
      /\b(claude|codex)\b.*@(anthropic|openai)\.com/i.exec(who.slice(0, 400))?.[1] ?? []
    );
    return {
      sha,
      key,
      engines: [...values(AUTHOR_TRAILER), ...coAuthors.map((name) => name.toLowerCase())],
      byOah: values("Oah-Task").length > 0,
    };
  });
}

/** Everyone who wrote any of `base..head`: what the commits say, and what oah saw. */
export async function authorsOf(task: Task, head: string): Promise<string[]> {
  const { base, authors, handCommits } = task.state;
  const commits = await commitsIn(task, [`${base}..${head}`]);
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
  const commits = author === HUMAN ? await commitsIn(task, [snapshot.head, "--not", base, start]) : [];
  task.record({
    type: "adopted",
    author: snapshot.dirty.some((path) => !isProtected(path) && path !== record.path) ? author : null,
    content,
    commits: commits.filter(({ engines, byOah }) => engines.length === 0 && !byOah).map(({ key }) => key),
  });
}
