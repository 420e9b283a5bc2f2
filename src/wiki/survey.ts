import { readConfig } from "../platform/config.ts";
import type { Env } from "../platform/context.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { isWithin } from "../platform/paths.ts";
import { linksOf, type WikiLink } from "./links.ts";
import {
  indexFile,
  type Page,
  type Pages,
  pagesAmong,
  readPages,
  type Wiki,
  type WikiSettings,
} from "./pages.ts";

export interface WikiSurvey extends Pages {
  links: WikiLink[];
}

/** A link to a file that git ignores is broken for everybody else. */
export async function surveyDisk(wiki: Wiki): Promise<WikiSurvey> {
  const list = async (...flags: string[]) =>
    splitNul(await wiki.session.git.run(["ls-files", "-z", ...flags]));
  const [listed, deleted] = await Promise.all([
    list("--cached", "--others", "--exclude-standard"),
    list("--deleted"),
  ]);
  const found = readPages(wiki);
  const files = new Set([...listed, ...found.pages.map(({ path }) => path)]).difference(new Set(deleted));
  return { ...found, links: linksOf(found.pages, [...files], wiki) };
}

/** `args` give a listing in the form of `ls-tree` or `ls-files --stage`. */
async function surveyListing(
  git: Git,
  settings: WikiSettings,
  args: string[],
  env?: Env,
): Promise<WikiSurvey> {
  // Before the first commit there is no HEAD to list.
  const entries = splitNul((await git.attempt(args, { env })).stdout).map((entry) => {
    const [, mode, blob, path] = /^(\d+) (?:[a-z]{4,6} )?(\w+)[^\t]*\t(.+)$/s.exec(entry)!;
    return { isFile: mode!.startsWith("100"), blob: blob!, path: path! };
  });
  const pages = await pagesAmong(git, settings.dir, entries.filter(({ isFile }) => isFile));
  return { pages, unreadable: [], links: linksOf(pages, entries.map(({ path }) => path), settings) };
}

export const surveyStaged = (git: Git, settings: WikiSettings, env?: Env): Promise<WikiSurvey> =>
  surveyListing(git, settings, ["ls-files", "-z", "--stage"], env);

const describeLink = ({ from, line, written }: WikiLink): string =>
  `${from}:${line}: ${written} leads nowhere.`;

/**
 * For a pre-commit hook: the links that this commit would break or add broken, and whether that is to stop it.
 * `env` passes on the hook's `GIT_INDEX_FILE`, and `git` is at the top of the checkout.
 */
export async function newBrokenLinks(git: Git, env?: Env): Promise<{ lines: string[]; blocks: boolean }> {
  const { wiki } = readConfig(git);
  const brokenIn = async (survey: Promise<WikiSurvey>) =>
    (await survey).links.filter(({ to }) => to === null);
  const now = wiki.enabled ? await brokenIn(surveyStaged(git, wiki, env)) : [];
  const before = now.length > 0
    ? await brokenIn(surveyListing(git, wiki, ["ls-tree", "-r", "-z", "HEAD"]))
    : [];
  // By target alone, since a rollover or a rename moves links to other pages.
  const known = new Set(before.map(({ written }) => written));
  const lines = now.filter(({ written }) => !known.has(written)).map(describeLink);
  return { lines, blocks: lines.length > 0 && wiki.new_broken_links === "block" };
}

/** The notes that the index links neither to, nor to a folder of. */
export function unindexed({ pages, links }: WikiSurvey, dir: string): Page[] {
  const targets = links.flatMap(({ from, to }) =>
    from === indexFile(dir) && to && to !== dir && isWithin(dir, to) ? to : []
  );
  const [files, folders] = [new Set(targets), targets.filter((path) => !/\.md$/i.test(path))];
  return pages.filter(({ kind, path }) =>
    kind === "note" && !files.has(path.normalize("NFC")) && !folders.some((folder) => isWithin(folder, path))
  );
}
