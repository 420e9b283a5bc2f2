// What the user's checkout has and a fresh worktree lacks. It only looks: no check ever runs in the checkout.
import { basename, dirname, extname } from "pathe";
import type { Config } from "../platform/config.ts";
import { exists, lstat } from "../platform/files.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { isWithin, RULE_PATHS } from "../platform/paths.ts";
import { posixWord } from "../platform/shell_words.ts";
import { capped, unique } from "../platform/text.ts";
import { LOCK_FILES } from "../task/lock_files.ts";
import type { Task } from "../task/task.ts";
import { BY_PRODUCT } from "../worktree/handiwork.ts";
import { type Difference, holdsPackages, namedIn, type RedCause, redCause } from "./red_cause.ts";
import type { GateStatus } from "./status.ts";

const MAX_PATHS = 2000;
const MAX_SEARCHES = 30;
const EDITORS = /(^|\/)\.(idea|vscode|claude|codex)\//;

/** The manifests that fill each folder of packages, with the command for a project that has no lock file. */
const FILLED_FROM: Record<string, Record<string, string | null>> = {
  node_modules: { "package.json": "npm install --no-package-lock" },
  vendor: { "composer.json": "composer install", "Gemfile": "bundle install" },
  ".venv": { "pyproject.toml": null, "Pipfile": null },
};

function installFor(checkout: string, packages: string): string[] {
  const folder = dirname(packages);
  const has = (name: string) => exists(`${checkout}/${folder}/${name}`);
  return Object.entries(FILLED_FROM[basename(packages)] ?? {}).flatMap(([manifest, unlocked]) => {
    const lock = LOCK_FILES.find((lock) => lock.manifest === manifest && has(lock.name));
    const command = has(manifest) && (lock?.install ?? unlocked);
    return !command ? [] : folder === "." ? command : `cd ${posixWord(folder)} && ${command}`;
  });
}

/** Whether the project's code may read a path that git does not track. In doubt, it may. */
async function mayBeUsed(checkout: Git, path: string, searches: number): Promise<boolean> {
  // Code can reach it by listing its folder.
  if (dirname(path) !== "." || searches >= MAX_SEARCHES) return true;
  const ending = extname(basename(path));
  const stem = basename(path, ending);
  const ways = [
    basename(path),
    ...ending ? [`/${stem}`, `import ${stem}`, `from ${stem}`, `*${ending}`] : [],
  ];
  const { code } = await checkout.attempt([
    ...["grep", "--quiet", "-I", "--word-regexp", "--fixed-strings", ...ways.flatMap((way) => ["-e", way])],
    ...["--", ":!*ignore", ":!*.md"],
  ]);
  return code !== 1;
}

/** `worktree` has been set up. Where there is none to look into, only what `copy` names counts as being there. */
export async function differenceOf(
  checkout: Git,
  worktree: string | null,
  { setup, copy }: Pick<Config["worktree"], "setup" | "copy">,
): Promise<Difference> {
  const listing = exists(checkout.cwd)
    ? await checkout.ask(["ls-files", "-z", "--others", "--directory", "--no-empty-directory"])
    : null;
  const lacks = splitNul(listing ?? "").filter((entry) => {
    const path = entry.replace(/\/$/, "");
    const isThere = worktree ? lstat(`${worktree}/${path}`) : copy.some((each) => isWithin(each, path));
    return !isThere && !isWithin(".oah", path) && !BY_PRODUCT.test(path) && !EDITORS.test(entry);
  }).slice(0, MAX_PATHS);
  const installs = lacks.filter(holdsPackages).flatMap((path) => installFor(checkout.cwd, path));
  const own = lacks.filter((path) => !holdsPackages(path));
  const isUsed = await Promise.all(own.map((path, at) => mayBeUsed(checkout, path, at)));
  const used = own.filter((_, at) => isUsed[at]);
  return { lacks, used, checkout: checkout.cwd, installs: unique(installs), setup, copy };
}

/** By the digests of these gates, which have failed on the base. */
export async function redCausesOf(task: Task, red: GateStatus[]): Promise<Record<string, RedCause>> {
  const { own, checkout, worktree, rules } = task.state;
  // The clean room is another task's by now, but the task's own worktree has had the same set-up.
  const difference = await differenceOf(task.git.at(checkout), own ? worktree : null, task.settings.worktree);
  const inits = rules.fromCheckout && !rules.isPrivate ? [...RULE_PATHS, ...rules.carried ?? []] : [];
  return Object.fromEntries(red.map(({ gate, evidence }): [string, RedCause] => {
    const cause = redCause({ ...evidence!, command: gate.check?.command ?? "" }, difference);
    const named = namedIn(evidence!.output, inits);
    const says = [
      `The cause looks like the files that oah init wrote: ${capped(named, 4).join(", ")}.`,
      "Discard this task, have your formatter go over them with `oah init --try`, and ask again.",
    ];
    return [gate.digest, named.length > 0 ? { ...cause, side: "unknown", says } : cause];
  }));
}
