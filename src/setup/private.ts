// Setting up a private project, which commits nothing of oah's.
import { isAbsolute, relative } from "pathe";
import { checked, refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { isPrivateProject, joinNul, splitNul } from "../platform/git.ts";
import { CONFIG_FILE, isWithin, RULE_PATHS } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { editPart } from "../platform/settings_edit/edit.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { readExactly } from "../platform/settings_edit/user_file.ts";
import { realPath } from "../platform/site.ts";
import { readStatus } from "../platform/snapshot.ts";
import { unique } from "../platform/text.ts";
import { recordedChanges } from "./changes.ts";

interface IgnoreRule {
  file: string;
  line: string;
  pattern: string;
}

/** The rule that decides whether git ignores each path, where there is one. A tracked file has none. */
async function rulesFor({ git }: Session, paths: string[]): Promise<Map<string, IgnoreRule>> {
  const { stdout } = await git.attempt(["check-ignore", "-z", "--verbose", "--stdin"], {
    input: joinNul(paths),
  });
  const fields = splitNul(stdout);
  return new Map(
    fields.flatMap((path, at) =>
      at % 4 === 3 ? [[path, { file: fields[at - 3]!, line: fields[at - 2]!, pattern: fields[at - 1]! }]] : []
    ),
  );
}

const isException = (rule?: IgnoreRule): boolean => rule?.pattern.startsWith("!") === true;

export async function refuseIfShared(session: Session): Promise<void> {
  if (await session.git.show("HEAD", CONFIG_FILE) !== null) {
    refuse("OAH_ALREADY_SHARED", `${CONFIG_FILE} is committed, so this project shares oah's settings.`);
  }
  const staged = await session.git.run(["ls-files", "--", ...RULE_PATHS]);
  if (staged) {
    refuse(
      "OAH_ALREADY_SHARED",
      `git tracks ${staged.split("\n").join(" and ")}, and cannot be made to ignore that.`,
      {
        next: "git rm -r --cached .oah && oah init --private",
      },
    );
  }
}

/** What it means that the project is private, and how to end that. */
export async function privacyRemarks(session: Session): Promise<string[]> {
  const rule = await isPrivateProject(session.git)
    ? (await rulesFor(session, [CONFIG_FILE])).get(CONFIG_FILE)
    : undefined;
  const isUsers = rule !== undefined && !(rule.pattern === "/.oah/" && rule.file.endsWith("info/exclude"));
  const since = isUsers ? `, since ${rule.file}:${rule.line} (${rule.pattern}) hides ${CONFIG_FILE}` : "";
  return [
    `This project is private${since}: nothing of oah's is committed, and your checkout's settings judge the work.`,
    `To share them instead: ${
      isUsers ? "have git stop ignoring that file, then " : ""
    }oah uninstall, then oah init`,
  ];
}

/** A file of the user's that git shows is never hidden from it. One with `local` in its name is meant to be. */
async function holdsUsersText(file: string, parts: SettingsChange[]): Promise<boolean> {
  if (!exists(file) || /\.local\.\w+$/.test(file) || parts[0]!.kind === "file") return false;
  const { value } = await checked(() =>
    parts.reduceRight((rest, part) => editPart(rest, part, part.path).take(), readExactly(file))
  );
  return value !== null;
}

/** Those of the changes that git can be kept from seeing, and the files that the others are in. */
export async function keptFromGit(
  session: Session,
  wanted: SettingsChange[],
): Promise<{ changes: SettingsChange[]; leftOut: string[] }> {
  const { root, commonDir, git } = session;
  const top = realPath(root);
  // git sees a file behind a link by its real name.
  const all = wanted.map((change): SettingsChange => {
    const real = isAbsolute(change.path) ? null : realPath(`${top}/${change.path}`);
    return real && isWithin(top, real) ? { ...change, path: relative(top, real), local: true } : change;
  });
  const paths = unique(all.filter(({ path, local }) => local && !isAbsolute(path)).map(({ path }) => path));
  const [tracked, rules] = paths.length === 0
    ? [[] as string[], new Map<string, IgnoreRule>()]
    : await Promise.all([
      git.run(["--literal-pathspecs", "ls-files", "-z", "--", ...paths]).then(splitNul),
      rulesFor(session, paths),
    ]);
  const leftOut: string[] = [];
  for (const [path, parts] of Map.groupBy(all, ({ path }) => path)) {
    const isSeen = isAbsolute(path)
      ? !isWithin(commonDir, path)
      : tracked.includes(path) || isException(rules.get(path)) ||
        (!rules.has(path) && await holdsUsersText(`${top}/${path}`, parts));
    if (isSeen) leftOut.push(path);
  }
  return { changes: all.filter(({ path }) => !leftOut.includes(path)), leftOut };
}

/** What an earlier `init` wrote for a commit that was never made. */
export async function unsharedWrites(session: Session): Promise<SettingsChange[]> {
  const recorded = recordedChanges(session).filter(({ path, local }) =>
    !local && !isAbsolute(path) && !isWithin(".oah", path)
  );
  if (recorded.length === 0) return [];
  const { dirty } = await readStatus(session.git);
  const found = await Promise.all(
    recorded.filter(({ path }) => dirty.includes(path)).map(async (change) => {
      const committed = await session.git.show("HEAD", change.path);
      if (editPart(committed, change, change.path).found !== "missing") return [];
      return [change.kind === "file" ? { ...change, keep: false } : change];
    }),
  );
  return found.flat();
}
