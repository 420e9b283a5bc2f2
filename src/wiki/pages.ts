import { basename, dirname } from "pathe";
import { type Committed, readCommitted } from "../platform/committed.ts";
import { type Config, readConfig } from "../platform/config.ts";
import { confine } from "../platform/confine.ts";
import { checked, OahError, refuse } from "../platform/errors.ts";
import { listFolder, lstat, MAX_INPUT_BYTES, readText } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { isWithin, recordsFolder } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";

export type WikiSettings = Config["wiki"];

/** A checkout's wiki. */
export interface Wiki extends WikiSettings {
  session: Session;
}

export interface Page {
  /** From the top of the repository. */
  path: string;
  kind: "index" | "log" | "task" | "note";
  title: string;
  date: string | null;
  /** The front matter, without its dashes. */
  front: string;
  body: string;
  /** The number of the body's first line. */
  firstLine: number;
}

export interface Pages {
  pages: Page[];
  unreadable: { path: string; why: string }[];
}

export const indexFile = (dir: string): string => `${dir}/index.md`;
export const logFile = (dir: string): string => `${dir}/log.md`;
export const templateFile = (dir: string, kind: string): string => `${dir}/templates/${kind}.md`;
export const ARCHIVE_NAME = /^log_archive_(\d+)\.md$/;
const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;

export function openWiki(session: Session): Wiki {
  const settings = readConfig(session.git).wiki;
  if (!settings.enabled) refuse("OAH_WIKI_DISABLED", "This project's wiki is turned off.");
  return { ...settings, session };
}

/** Where a file of the wiki really is. A link may not lead out of the checkout. */
export const placeOf = ({ session }: Wiki, path: string): string =>
  confine({ ...session, cwd: session.root }, path).real;

/** Whether a file written there would go into a commit of the checkout that `git` is in, under that very name. */
export async function canHold(session: Session, git: Git, path: string): Promise<boolean> {
  const root = git.cwd;
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    if (lstat(`${root}/${folder}`)?.isDirectory === false || lstat(`${root}/${folder}/.git`)) return false;
  }
  const { value: place } = await checked(() => confine({ ...session, cwd: root, root }, path));
  // 0 says that it is ignored, and 128 that it is in a submodule.
  return place?.name === path &&
    (await git.attempt(["check-ignore", "--quiet", "--", `./${path}`])).code === 1;
}

/** Search reads one-line values only, since a YAML parser would take longer than the search itself. */
export function property(front: string, name: "title" | "date" | "lesson"): string | undefined {
  const value = new RegExp(`^${name}:[ \\t]+([^\\s>|].*)`, "im").exec(front)?.[1]?.trim();
  if (value?.startsWith('"')) return value.replace(/^"|"$/g, "").replace(/\\(["\\])/g, "$1");
  return value?.replace(/^'(.*)'$/, (_, inner) => inner.replaceAll("''", "'"));
}

function kindOf(dir: string, path: string): Page["kind"] {
  if (path === indexFile(dir)) return "index";
  if (path === logFile(dir) || ARCHIVE_NAME.test(path.slice(dir.length + 1))) return "log";
  return isWithin(recordsFolder(dir), path) ? "task" : "note";
}

export function parsePage(dir: string, path: string, saved: string): Page {
  const text = saved.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const [head = "", front = ""] = FRONT_MATTER.exec(text) ?? [];
  const body = text.slice(head.length);
  return {
    path,
    kind: kindOf(dir, path),
    title: property(front, "title") || /^\s*# +(\S.*)/.exec(body)?.[1]?.trim() || basename(path).slice(0, -3),
    date: /^\d{4}-\d\d-\d\d/.exec(property(front, "date") ?? "")?.[0] ?? null,
    front,
    body,
    firstLine: head.split("\n").length,
  };
}

/** Templates are not pages, nor is anything in Obsidian's own folders. */
function isPage(dir: string, path: string): boolean {
  return isWithin(dir, path) && /\.md$/i.test(path) && !/^\/templates\/|\/\./.test(path.slice(dir.length));
}

function filesBelow(root: string, folder: string): string[] {
  return listFolder(`${root}/${folder}`).flatMap(({ name, isFile, isDirectory }) =>
    isFile
      ? `${folder}/${name}`
      : isDirectory && !name.startsWith(".")
      ? filesBelow(root, `${folder}/${name}`)
      : []
  );
}

/** The pages on disk. It follows no link inside the wiki. */
export function readPages(wiki: Wiki): Pages {
  const { dir, session: { root } } = wiki;
  placeOf(wiki, dir);
  const found: Pages = { pages: [], unreadable: [] };
  for (const path of filesBelow(root, dir).filter((each) => isPage(dir, each)).sort()) {
    try {
      found.pages.push(parsePage(dir, path, readText(`${root}/${path}`) ?? ""));
    } catch (error) {
      if (!(error instanceof OahError)) throw error;
      found.unreadable.push({ path, why: error.message.replace(`${root}/`, "") });
    }
  }
  return found;
}

/** The pages among files that git holds. */
export async function pagesAmong(
  git: Git,
  dir: string,
  files: Pick<Committed, "path" | "blob">[],
): Promise<Page[]> {
  const wanted = files.filter(({ path }) => isPage(dir, path));
  return (await readCommitted(git, wanted)).flatMap((text, index) =>
    text.length > MAX_INPUT_BYTES || text.includes("\0") ? [] : parsePage(dir, wanted[index]!.path, text)
  );
}
