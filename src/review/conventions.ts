// The project's conventions, for its reviewer. They come from the base, so that no change writes its own.
import template from "../../templates/briefs/review-conventions.md" with { type: "text" };
import { checked } from "../platform/errors.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { fill, linesOf, unique } from "../platform/text.ts";

const IN_ANY_FOLDER = ["AGENTS.md", "CLAUDE.md"];
const AT_THE_TOP = [
  ".claude/CLAUDE.md",
  "CONTRIBUTING.md",
  ".github/CONTRIBUTING.md",
  "docs/CONTRIBUTING.md",
];
const MAX_FOLDERS = 50;
const MAX_LENGTH = 16_000;
/** How a lead drives oah is nothing to a reviewer, and nor is one file's import of another. */
const OAHS_OWN = /<!-- OAH:\w+:BEGIN[^]*?<!-- OAH:\w+:END -->|^@(?:\.\/)?AGENTS\.md[ \t]*$/gm;

const foldersAbove = (path: string): string[] =>
  path.split("/").map((_, depth, names) => names.slice(0, depth).map((name) => `${name}/`).join(""));

/** Those of the repository, and of the folders that hold a changed file. Empty where there are none. */
export async function conventionsSection(git: Git, base: string, changed: string[]): Promise<string> {
  const folders = unique(["", ...changed.flatMap(foldersAbove)]).slice(0, MAX_FOLDERS);
  const wanted = unique([
    ...IN_ANY_FOLDER,
    ...AT_THE_TOP,
    ...folders.flatMap((folder) => IN_ANY_FOLDER.map((name) => folder + name)),
  ]);
  const listing = splitNul(await git.run(["--literal-pathspecs", "ls-tree", "-z", base, "--", ...wanted]));
  const paths = wanted.filter((path) =>
    listing.some((entry) => entry.startsWith("100") && entry.endsWith(`\t${path}`))
  );
  const texts = await Promise.all(
    paths.map(async (path) => (await checked(() => git.show(base, path))).value ?? ""),
  );
  let room = MAX_LENGTH;
  const files = paths.flatMap((path, at) => {
    const text = texts[at]!.replace(OAHS_OWN, "").trim();
    if (!text) return [];
    if (text.length > room) return `## ${path}\n\nToo long to quote. Read it with: git show ${base}:${path}`;
    room -= text.length;
    return `## ${path}\n\n${linesOf(text).map((line) => `> ${line}`.trimEnd()).join("\n")}`;
  });
  return files.length > 0 ? fill(template, { files: files.join("\n\n") }) : "";
}
