// What makes a commit's GitHub Actions workflows run.
// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import type { Git } from "../platform/git.ts";
import { yamlValue } from "../platform/yaml.ts";
import { workflowFiles } from "./push.ts";

interface Triggers {
  any: boolean;
  /** Some workflow runs for a pull request, and not for a push of the branch. */
  needsPull: boolean;
}

const MAX_PATTERN = 1000;
const MAX_WORKFLOW = 256 << 10;

const words = (value: unknown): string[] => [value].flat().filter((word) => typeof word === "string");

/** The last pattern that matches decides, and one that starts with ! excludes. */
function matches(patterns: unknown, branch: string): boolean {
  const last = words(patterns).filter((pattern) => /[^!]/.test(pattern) && pattern.length <= MAX_PATTERN)
    .findLast((pattern) => picomatch(pattern.replace(/^!/, ""), { dot: true })(branch));
  return last !== undefined && !last.startsWith("!");
}

/** A workflow that cannot be read counts as one that a push starts. */
function startsOf(workflow: string, branch: string): { onPush: boolean; onPull: boolean } {
  // deno-lint-ignore no-explicit-any
  const on = workflow.length > MAX_WORKFLOW ? null : (yamlValue(workflow) as any)?.on;
  if (!on) return { onPush: true, onPull: false };
  const isList = typeof on !== "object" || Array.isArray(on);
  const events = isList ? words(on) : Object.keys(on);
  const filter = (isList ? null : on.push) ?? {};
  const takesBranch = filter.branches
    ? matches(filter.branches, branch)
    : filter["branches-ignore"]
    ? !matches(filter["branches-ignore"], branch)
    : !(filter.tags ?? filter["tags-ignore"]);
  return { onPush: events.includes("push") && takesBranch, onPull: events.includes("pull_request") };
}

export function runsOnlyForPulls(workflow: string, branch: string): boolean {
  const { onPush, onPull } = startsOf(workflow, branch);
  return onPull && !onPush;
}

/** A workflow that a push of the branch, or a pull request, would start. */
export async function workflowFor(git: Git, commit: string, branch: string): Promise<string | null> {
  for (const path of await workflowFiles(git, commit)) {
    const { onPush, onPull } = startsOf(await git.show(commit, path) ?? "", branch);
    if (onPush || onPull) return path;
  }
  return null;
}

export async function triggersAt(git: Git, commit: string, branch: string): Promise<Triggers> {
  const paths = await workflowFiles(git, commit);
  for (const path of paths) {
    if (runsOnlyForPulls(await git.show(commit, path) ?? "", branch)) return { any: true, needsPull: true };
  }
  return { any: paths.length > 0, needsPull: false };
}
