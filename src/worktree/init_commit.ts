// A first task takes `init`'s files along in a commit of their own, under the task's, which no reviewer reads.
import type { Git } from "../platform/git.ts";
import { INIT_FILES } from "../platform/paths.ts";
import { among, linesOf } from "../platform/text.ts";
import { privateCommit, treeWith } from "../platform/trees.ts";
import { commitsIn } from "../task/authors.ts";
import type { Kept, TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { setUpMessage } from "./commit_style.ts";
import { keep } from "./origin.ts";

/** Whether a commit is on the checked-out branch alone, so that nobody can have built on it. */
export async function isOnlyHere(git: Git, commit: string): Promise<boolean> {
  const marks = await git.run([
    ...["for-each-ref", "--format=%(HEAD)ref", `--contains=${commit}`],
    ...["refs/heads", "refs/remotes", "refs/tags"],
  ]);
  return !linesOf(marks).includes(" ref");
}

/** The commits of `init`'s files between the base and `head`, the oldest first. Their message alone is not enough. */
export async function initCommitsIn(task: Task, base: string, head: string) {
  const { rules } = task.state;
  if (!rules.fromCheckout || rules.isPrivate) return [];
  const isInits = among([...INIT_FILES, ...rules.carried ?? []]);
  const named = (await commitsIn(task, ["--reverse", "--no-merges", `${base}..${head}`]))
    .filter(({ isSetUp }) => isSetUp);
  const found = await Promise.all(named.map(async ({ sha, parent }) => (
    { sha, parent, paths: await task.git.pathsBetween(parent, sha) }
  )));
  return found.filter(({ paths }) => paths.every(isInits));
}

/** What a reviewer compares `head` with: the base, with `init`'s files. One that other commits changed first stays in view. */
export async function baseForReview(task: Task, base: string, head: string): Promise<string> {
  const { git } = task;
  let from = base;
  for (const { sha, parent, paths } of await initCommitsIn(task, base, head)) {
    const isChanged = among(await git.pathsBetween(from, parent));
    from = parent === from ? sha : await privateCommit(
      git,
      await treeWith(
        git,
        from,
        sha,
        paths.filter((path) => !isChanged(path)),
      ),
      from,
      "Set up",
    );
  }
  return from;
}

const lettersOf = (text: string | null): string | undefined => text?.replace(/[^\p{L}\p{N}]/gu, "");

/** Those of `files` that the commit `head` holds as `init` wrote them, or as a hook has reformatted that. */
async function intactIn(git: Git, head: string, files: Kept): Promise<string[]> {
  const found = await Promise.all(
    Object.entries(files).map(async ([path, { tree }]) => {
      if (!(await git.pathsBetween(tree, head)).includes(path)) return [path];
      const [written, committed] = await Promise.all([git.show(tree, path), git.show(head, path)]);
      return lettersOf(written) === lettersOf(committed) ? [path] : [];
    }),
  );
  return found.flat();
}

/**
 * Moves `init`'s files out of the commit that was just made. They were committed with the work so that the project's
 * hooks ran once, on all of it. Returns the event that makes a hook's formatting of those files the user's own.
 */
export async function splitOffInitFiles(task: Task): Promise<TaskEvent[]> {
  const { git, state: { base, openCommand, commit: { initFiles } } } = task;
  if (Object.keys(initFiles).length === 0 || !openCommand?.wording) return [];
  const format = "--format=%H%n%P%n%T%n%an%n%ae%n%ad%n%B";
  const [head = "", parent = "", whole = "", name = "", email = "", date = "", ...message] = linesOf(
    await git.run(["log", "-1", "--no-show-signature", "--date=raw", format, "HEAD", "--"]),
  );
  const isOwn = head !== openCommand.before.head && message.join("\n").includes(openCommand.wording.subject);
  if (!isOwn || !/^\w+$/.test(parent)) return [];
  const [intact, before, inits] = await Promise.all([
    intactIn(git, head, initFiles),
    git.pathsBetween(base, parent),
    initCommitsIn(task, base, parent),
  ]);
  let tree = await treeWith(git, parent, head, intact);
  // Where the work has changed such a file too, `init`'s version goes under it.
  const isSettled = among([...intact, ...before]);
  for (const [path, { tree: source }] of Object.entries(initFiles)) {
    if (!isSettled(path)) tree = await treeWith(git, tree, source, [path]);
  }
  const kept = keep((await git.changes(base, head)).filter(({ path }) => intact.includes(path)), whole);
  if (tree !== whole && (await git.changes(parent, tree)).length > 0 && await isOnlyHere(git, head)) {
    const earlier = inits.find(({ sha }) => sha === parent);
    const under = earlier && !task.state.pushed && await isOnlyHere(git, parent) ? earlier.parent : parent;
    const sign = await git.ask(["config", "--bool", "commit.gpgSign"]) === "true" ? ["--gpg-sign"] : [];
    const first = await git.run(["commit-tree", ...sign, "-p", under, tree], {
      input: await setUpMessage(git, message[0], base),
    });
    const second = await git.run(["commit-tree", ...sign, "-p", first, whole], {
      input: `${message.join("\n").trimEnd()}\n`,
      env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date },
    });
    await git.run(["update-ref", "-m", "oah: a commit for init's files", "HEAD", second, head]);
  }
  return [{ type: "kept", kept }];
}
