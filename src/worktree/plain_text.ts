// git commits a file as it is when its filter is not set up, has failed, or was taken out of `.gitattributes`.
import { basename } from "pathe";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { lstat } from "../platform/files.ts";
import { joinNul, splitNul } from "../platform/git.ts";
import { capped } from "../platform/text.ts";
import { withIndexOf } from "../platform/trees.ts";
import type { Task } from "../task/task.ts";
import { ENCRYPTS, filterNames, filtersOf, rawId } from "./filters.ts";

const CHANGE = /^:\d+ \d+ (\w+) (\w+) /;

/** Refuses if a file that is to be encrypted, now or at the base, is staged in plain text. */
export async function refusePlainText(task: Task): Promise<void> {
  const { git, state: { base, worktree, checkout } } = task;
  const fields = splitNul(await git.run(["diff-index", "--cached", "-z", "--no-renames", base, "--"]));
  const changes = fields.flatMap((path, n) => {
    const [, before, blob] = n % 2 === 1 ? CHANGE.exec(fields[n - 1]!) ?? [] : [];
    return blob ? { path, before, blob } : [];
  });
  const paths = changes.map(({ path }) => path);
  const now = await filterNames(git, paths);
  const earlier = paths.some((path) => basename(path) === ".gitattributes")
    ? await withIndexOf(git, base, (index) => filterNames(git, paths, index))
    : now;
  const isSecret = (path: string) => [now, earlier].some((names) => ENCRYPTS.test(names.get(path) ?? ""));
  const secrets = changes.filter(({ path, blob }) => {
    const info = isSecret(path) ? lstat(`${worktree}/${path}`) : null;
    // Where the repository is locked, a file that was only renamed is still encrypted.
    return info?.isFile && info.size > 0 && !changes.some(({ before }) => before === blob);
  });
  if (secrets.length === 0) return;
  const working = (await filtersOf(git)).filter(({ job }) => job !== "smudge").map(({ name }) => name);
  const plain: string[] = [];
  for (const { path, blob } of secrets) {
    if (!working.includes(now.get(path) ?? "") || await rawId(git, path) === blob) plain.push(path);
  }
  if (plain.length === 0) return;
  // So that the next try stages them through the filter.
  await git.run(["update-index", "--force-remove", "-z", "--stdin"], { input: joinNul(plain) });
  const isUnmarked = plain.some((path) => !ENCRYPTS.test(now.get(path) ?? ""));
  refuse("OAH_NOT_ENCRYPTED", `The commit would hold in plain text: ${capped(plain, 4).join(", ")}.`, {
    details: [
      isUnmarked ? "The change takes their filter out of .gitattributes." : "Their filter did not run.",
    ],
    next: oah`resume ${task.name}`.after(
      isUnmarked
        ? `In ${worktree}, put that line back, or commit this yourself if you mean it. Then:`
        : `Unlock the repository in ${checkout}, as with git-crypt unlock. Then:`,
    ),
  });
}
