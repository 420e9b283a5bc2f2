// A policy may state that the project has no CI that oah can read. That stands in for the user's reason, while it is true.
import { type Ci, readCi } from "../github/ci.ts";
import { ACTIONS_APP } from "../github/ci_results.ts";
import { remoteBranchOf, repositoryOf } from "../github/pulls.ts";
import { oneLine } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import type { RemoteChecks, Statement } from "./remote_checks.ts";

/** A commit that was never pushed has no results either, so it matters what a push would start. */
async function signOfCi(task: Task, { ci, demands }: RemoteChecks, head: string): Promise<string | null> {
  const { base, target } = task.state;
  const [required] = [...demands.required, ...demands.enforced.map(({ name }) => name)];
  if (required !== undefined) return `the check ${required} is required`;
  if (ci!.results?.length) return "this commit has results";
  if (!await repositoryOf(task)) return null;
  const { workflowFor } = await import("../github/triggers.ts");
  // The base's too, so that a change cannot take its own judge away.
  for (const commit of [head, base]) {
    const workflow = await workflowFor(task.git, commit, remoteBranchOf(task));
    if (workflow) return `${workflow} runs on changes`;
  }
  if (ci!.results === null) return null;
  const { results } = await readCi(task.session, target.remote!, base, { required: [], enforced: [] });
  if (!results) return "the base's results could not be read";
  const other = results.find(({ app, run }) => app !== ACTIONS_APP && run === undefined);
  return other ? `${other.name} has reported on the base` : null;
}

const isExcusable = (ci: Ci | null): boolean => ci?.state === "unverified" && !ci.isBinding;

/** Null where the policy states nothing, or where CI is not unverified. */
export async function weighNoCi(
  task: Task,
  reason: string | undefined,
  remote: RemoteChecks,
  head: string,
): Promise<Statement | null> {
  return reason === undefined || !isExcusable(remote.ci)
    ? null
    : { reason: oneLine(reason), objection: await signOfCi(task, remote, head) };
}
