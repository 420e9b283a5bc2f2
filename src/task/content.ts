import { parseConfig } from "../platform/config.ts";
import { checked } from "../platform/errors.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { CONFIG_FILE, recordsFolder, TASKS_FOLDER, WIKI_FOLDER } from "../platform/paths.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { digestOf } from "../platform/text.ts";

/** The entries of the top folder, with `.oah` and each folder on the way into the wiki opened in its place. */
async function entriesOf(git: Git, tree: string, wiki: string): Promise<string[]> {
  const opened = wiki.split("/").map((_, depth, names) => `${names.slice(0, depth + 1).join("/")}/`);
  const listing = await git.remember(["ls-tree", "-z", tree, "--", ".", ".oah/", ...opened]);
  return splitNul(listing);
}

/** Where the wiki of a tree or commit is, by its own config. So the same files always have the same digest. */
export async function wikiFolderIn(git: Git, tree: string): Promise<string> {
  const config = (await entriesOf(git, tree, WIKI_FOLDER)).find((entry) =>
    entry.endsWith(`\t${CONFIG_FILE}`)
  );
  const blob = config && /^\d+ blob (\w+)/.exec(config)?.[1];
  const text = blob ? await git.remember(["cat-file", "blob", blob]) : "";
  if (!/\bdir\b/.test(text)) return WIKI_FOLDER;
  return (await checked(() => parseConfig(text))).value?.wiki.dir ?? WIKI_FOLDER;
}

/**
 * A digest of the project's files, task folders and task records aside. It is made of git's own ids for a few
 * entries, so it costs the same for any size of project and does not change when the content is committed.
 */
export async function contentOf(
  git: Git,
  { tree, submoduleTrees }: Pick<Snapshot, "tree" | "submoduleTrees">,
) {
  const wiki = await wikiFolderIn(git, tree);
  const paperwork = [TASKS_FOLDER, recordsFolder(wiki)];
  const entries = await entriesOf(git, tree, wiki);
  return await digestOf(
    entries.filter((entry) => !paperwork.includes(entry.slice(entry.indexOf("\t") + 1))),
    submoduleTrees,
  );
}

/** What every look at a task asks of its tree. */
export interface Survey {
  content: string;
  wiki: string;
}

export async function survey(git: Git, snapshot: Snapshot): Promise<Survey> {
  return { content: await contentOf(git, snapshot), wiki: await wikiFolderIn(git, snapshot.tree) };
}

export function contentAt(git: Git, commit: string): Promise<string> {
  return contentOf(git, { tree: commit, submoduleTrees: [] });
}
