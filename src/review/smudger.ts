// A reviewer's copy has no filters and no keys. The task's worktree runs the filters for it, so the reviewer reads and
// runs what the builder did. What comes out goes into the copy alone, and never among the repository's objects.
import { lstat, scratchFolder } from "../platform/files.ts";
import { type Git, joinNul, splitNul } from "../platform/git.ts";
import { editTree, withIndexOf } from "../platform/trees.ts";
import { filterNames, LFS } from "../worktree/filters.ts";

export class Smudger {
  /** `filters` are the names of those that the user has set up. */
  constructor(private readonly source: Git, private readonly copy: Git, private readonly filters: string[]) {}

  /** Writes those of `paths` that have one of `filters` in `commit` into `folder`, and returns them. */
  #write(commit: string, paths: string[], filters: string[], folder: string): Promise<string[]> {
    if (filters.length === 0 || paths.length === 0) return Promise.resolve([]);
    return withIndexOf(this.source, commit, async (index) => {
      const named = [...await filterNames(this.source, paths, index)];
      const filtered = named.filter(([, name]) => filters.includes(name)).map(([path]) => path);
      if (filtered.length === 0) return [];
      const input = joinNul(filtered);
      const { ok } = await this.source.attempt([
        "checkout-index",
        "--force",
        `--prefix=${folder}/`,
        "-z",
        "--stdin",
      ], {
        input,
        env: { GIT_INDEX_FILE: index },
      });
      if (ok) return filtered;
      // As for a base whose key has been replaced. The reviewer then gets what is committed.
      if (folder === this.copy.cwd) {
        await this.copy.run(["checkout-index", "--force", "-z", "--stdin"], { input });
      }
      return [];
    });
  }

  /** Gives the copy's files the content that they have in a checkout. Returns the paths that this concerns. */
  async writeFiles(head: string, paths: string[]): Promise<string[]> {
    const tree = this.copy.cwd;
    if (this.filters.length === 0 || !paths.some((path) => path.endsWith(".gitattributes"))) return [];
    return await this.#write(
      head,
      paths.filter((path) => lstat(`${tree}/${path}`)?.isFile),
      this.filters,
      tree,
    );
  }

  /** The two trees to compare, with the changed files as people see them. Git LFS's files stay pointers. */
  async sidesOf(base: string, head: string): Promise<[string, string]> {
    const filters = this.filters.filter((name) => name !== LFS);
    if (filters.length === 0) return [base, head];
    const fields = splitNul(await this.copy.run(["diff-tree", "-r", "-z", "--no-renames", base, head]));
    const side = async (commit: string, at: number): Promise<string> => {
      const modes = new Map(fields.flatMap((path, n) => {
        const mode = n % 2 === 1 ? fields[n - 1]!.slice(1).split(" ")[at]! : "";
        return mode.startsWith("100") ? [[path, mode]] : [];
      }));
      using scratch = scratchFolder(`${this.copy.cwd}/.git`);
      const entries: string[] = [];
      for (const path of await this.#write(commit, [...modes.keys()], filters, scratch.path)) {
        const blob = await this.copy.run([
          "hash-object",
          "-w",
          "--no-filters",
          "--",
          `${scratch.path}/${path}`,
        ]);
        entries.push(`${modes.get(path)} ${blob}\t${path}`);
      }
      return entries.length === 0 ? commit : await editTree(this.copy, commit, entries);
    };
    return [await side(base, 0), await side(head, 1)];
  }
}
