// What the planner is told of the work, and what is added to its plan.
import { dirname } from "pathe";
import template from "../../../templates/briefs/plan-adopt.md" with { type: "text" };
import { checked } from "../../platform/errors.ts";
import { type Git, splitNul } from "../../platform/git.ts";
import { masker } from "../../platform/secrets.ts";
import { capped, fill, longestBackticks, unique } from "../../platform/text.ts";
import type { Plan } from "../../task/plan.ts";
import { coveredBy, isProtected, parseScope, showPath, widen } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import type { Work } from "./state.ts";

/** What a brief has room for. `files` is also what a command line takes on every system. */
const ROOM = { files: 200, lines: 3000, characters: 100_000, subjects: 30 };
/** With more files than this to add, a scope names their folders. */
const MAX_NAMED = 20;
const DIFF = ["--literal-pathspecs", "-c", "core.quotePath=false", "diff-tree", "-r", "--no-renames"];

/** Short changes come first: a long one is more often generated, and tells less for its size. */
async function diffOf(
  git: Git,
  { from, tree }: Work,
): Promise<{ files: string[]; diff: string; isWhole: boolean }> {
  const all = splitNul(await git.run([...DIFF, "--numstat", "-z", from, tree])).map((entry) => {
    const [added, removed, ...path] = entry.split("\t");
    const size = added === "-" ? "binary" : `+${added} -${removed}`;
    return { path: path.join("\t"), size, lines: Number(added) + Number(removed) || 0 };
  });
  let lines = 0;
  const fitting = all.toSorted((a, b) => a.lines - b.lines).slice(0, ROOM.files)
    .filter((file) => (lines += file.lines) <= ROOM.lines).map(({ path }) => path);
  const patch = await git.run([
    ...[...DIFF, "-p", "--no-ext-diff", "--no-textconv", from, tree, "--"],
    // Where every change is too long, the start of one is better than nothing.
    ...fitting.length > 0 ? fitting : [all[0]!.path],
  ]);
  const diff = masker(git.env)(patch);
  return {
    files: all.map(({ path, size }) => `- ${path} (${size})`),
    diff: diff.slice(0, ROOM.characters),
    isWhole: Math.max(1, fitting.length) === all.length && diff.length <= ROOM.characters,
  };
}

export async function describeWork({ git, state }: Task): Promise<string> {
  const { work, isBrought } = state.adoption!;
  const log = ["log", `-${ROOM.subjects}`, "--no-merges", "--no-show-signature", "--format=- %s"];
  const [{ files, diff, isWhole }, subjects] = await Promise.all([
    diffOf(git, work),
    git.run([...log, `${work.from}..${work.head}`]),
  ]);
  return fill(template, {
    words: state.said.length > 0
      ? "Plan for what the user said. If the change falls short of that, keep the condition all the same."
      : "The user has not said what it is for. Read that from the change.",
    folder: isBrought
      ? "The files in this folder hold it already, with any corrections since."
      : "The files in this folder do not hold it yet.",
    subjects: subjects || "None: it is not committed.",
    files: capped(files, ROOM.files).join("\n"),
    partial: isWhole
      ? ""
      : ` It is too long to show whole. For the rest: git diff ${work.from} ${work.tree} -- PATH`,
    fence: "`".repeat(Math.max(3, longestBackticks(diff) + 1)),
    diff,
  }).trimEnd();
}

/** A scope cannot name every file that git can hold. Such a file is covered by its folder. */
async function nameable(path: string): Promise<string> {
  const { value } = await checked(() => parseScope([showPath(path)]));
  return value && coveredBy(value)(path) ? path : await nameable(dirname(path));
}

/** The scope, with those of `paths` that it misses. oah's own files are left for the user to keep or undo. */
export async function scopeCovering(scope: string[], paths: string[]): Promise<string[]> {
  const isCovered = coveredBy(scope);
  let missed = paths.filter((path) => !isCovered(path) && !isProtected(path));
  const folderOf = (path: string) => path.includes("/") ? dirname(path) : path;
  while (missed.length > MAX_NAMED && missed.some((path) => path.includes("/"))) {
    missed = unique(missed.map(folderOf));
  }
  return widen(scope, await Promise.all(missed.map(nameable)));
}

/** The user means all of their work to go in, so a file that the planner overlooked is no reason to ask them. */
export async function scopeOfWork({ git, state }: Task, { scope }: Plan): Promise<string[]> {
  const { work, isBrought } = state.adoption!;
  // A later plan may be meant to leave something out.
  if (isBrought) return scope;
  const changed = await git.pathsBetween(work.from, work.tree);
  return (await scopeCovering(parseScope(scope), changed)).map(showPath);
}
