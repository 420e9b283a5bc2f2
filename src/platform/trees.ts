import { remove } from "./files.ts";
import { type Git, joinNul, splitNul } from "./git.ts";
import { gitFolder } from "./snapshot.ts";

/** Gives `use` an index file of its own that holds `tree`. */
export async function withIndexOf<T>(git: Git, tree: string, use: (index: string) => Promise<T>): Promise<T> {
  const index = `${gitFolder(git.cwd)}/index.oah-${crypto.randomUUID()}`;
  try {
    await git.run(["read-tree", tree], { env: { GIT_INDEX_FILE: index } });
    return await use(index);
  } finally {
    remove(index);
  }
}

/** The tree `from` with `entries` put in, each as `MODE BLOB\tPATH`. Mode 0 takes a path out. */
export function editTree(git: Git, from: string, entries: string[]): Promise<string> {
  return withIndexOf(git, from, async (index) => {
    const env = { GIT_INDEX_FILE: index };
    await git.run(["update-index", "--replace", "-z", "--index-info"], { env, input: joinNul(entries) });
    return await git.run(["write-tree"], { env });
  });
}

/** A commit with the files of `tree`, which may be a commit too, that only oah uses, so it needs neither the user's hooks nor their signature. */
export function privateCommit(git: Git, tree: string, parent: string, subject: string): Promise<string> {
  return git.run(["commit-tree", "--no-gpg-sign", "-p", parent, "-m", subject, `${tree}^{tree}`]);
}

/** The tree `from`, with `paths` as they are in `other`. No file on disk is touched. */
export async function treeWith(git: Git, from: string, other: string, paths: string[]): Promise<string> {
  const wanted = new Set(paths);
  const fields = splitNul(await git.run(["diff-tree", "-r", "-z", "--no-renames", from, other]));
  const entries = fields.flatMap((path, index) => {
    if (index % 2 === 0 || !wanted.has(path)) return [];
    const [, mode, , blob] = fields[index - 1]!.split(" ");
    return `${mode} ${blob}\t${path}`;
  });
  return await editTree(git, from, entries);
}
