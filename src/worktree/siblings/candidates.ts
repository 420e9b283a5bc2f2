// The project's files that may name something outside it. All are read once, and later only those that have changed.
import { checked } from "../../platform/errors.ts";
import { ifReadable, writeText } from "../../platform/files.ts";
import { type Git, splitNul } from "../../platform/git.ts";
import { SIBLINGS_FILE } from "../../platform/paths.ts";
import { unique } from "../../platform/text.ts";
import { MENTION_PATTERN, mentionsIn } from "./mentions.ts";
import { Folder, PROSE } from "./reach.ts";

/** Past this, git reads all of them sooner. */
const MAX_CHANGED = 1000;

interface Known {
  commit: string;
  files: string[];
}

async function search(git: Git): Promise<Known> {
  const plain = ["--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"];
  const [commit, lines, staged, edited] = await Promise.all([
    git.commitOf("HEAD"),
    git.ask(["grep", ...plain, "-I", "-z", "-o", "-E", "-e", MENTION_PATTERN]),
    git.run(["ls-files", "-z", "--stage"]),
    git.ask(["diff-index", "-z", "--name-only", "HEAD", "--"]),
  ]);
  const folder = new Folder(git.cwd);
  const files = new Set(splitNul(edited ?? "").slice(0, MAX_CHANGED));
  for (const [, file, line] of lines?.matchAll(/([^\0]+)\0([^\n]*)\n?/gy) ?? []) {
    if (!files.has(file!) && mentionsIn(line!).some((each) => !folder.holds(file!, each))) files.add(file!);
  }
  for (const entry of splitNul(staged)) {
    if (entry.startsWith("120000")) files.add(entry.slice(entry.indexOf("\t") + 1));
  }
  return { commit: commit ?? "", files: [...files] };
}

async function upTo(git: Git, { commit, files }: Known, tree: string): Promise<string[] | null> {
  const changes = /^[0-9a-f]+$/.test(commit) ? (await checked(() => git.changes(commit, tree))).value : null;
  return changes && changes.length <= MAX_CHANGED ? [...files, ...changes.map(({ path }) => path)] : null;
}

/** `tree` is what `git`'s folder holds. */
export async function candidatesIn(git: Git, tree: string, stateDir: string): Promise<string[]> {
  const file = `${stateDir}/${SIBLINGS_FILE}`;
  const known = ifReadable((): Known => {
    const { commit, files } = JSON.parse(Deno.readTextFileSync(file));
    return { commit: String(commit), files: files.map(String) };
  });
  let files = known && await upTo(git, known, tree);
  if (!files) {
    const found = await search(git);
    writeText(file, JSON.stringify(found));
    files = await upTo(git, found, tree) ?? found.files;
  }
  return unique(files).filter((path) => !PROSE.test(path));
}
