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
export function runsOnlyForPulls(workflow: string, branch: string): boolean {
  if (workflow.length > MAX_WORKFLOW) return false;
  // deno-lint-ignore no-explicit-any
  const on = (yamlValue(workflow) as any)?.on || [];
  const isList = typeof on !== "object" || Array.isArray(on);
  const events = isList ? words(on) : Object.keys(on);
  if (!events.includes("pull_request")) return false;
  if (!events.includes("push")) return true;
  const filter = (isList ? null : on.push) ?? {};
  if (filter.branches) return !matches(filter.branches, branch);
  if (filter["branches-ignore"]) return matches(filter["branches-ignore"], branch);
  return Boolean(filter.tags ?? filter["tags-ignore"]);
}

export async function triggersAt(git: Git, commit: string, branch: string): Promise<Triggers> {
  const paths = await workflowFiles(git, commit);
  for (const path of paths) {
    if (runsOnlyForPulls(await git.show(commit, path) ?? "", branch)) return { any: true, needsPull: true };
  }
  return { any: paths.length > 0, needsPull: false };
}
