import * as v from "valibot";
import { findGitHubRepository, type Pages, readPages } from "../platform/github.ts";
import type { Session } from "../platform/repository.ts";
import { capped, unique } from "../platform/text.ts";

const conclusion = v.nullish(v.string(), null);
const checkRuns = v.object({
  check_runs: v.array(v.object({
    name: v.string(),
    head_sha: v.optional(v.string()),
    status: v.string(),
    conclusion,
    check_suite: v.nullish(v.object({ id: v.number() })),
  })),
});
const statuses = v.object({ statuses: v.array(v.object({ context: v.string(), state: v.string() })) });
const workflowRuns = v.object({
  workflow_runs: v.array(v.object({
    name: v.nullish(v.string(), null),
    head_sha: v.optional(v.string()),
    workflow_id: v.number(),
    event: v.string(),
    run_number: v.number(),
    check_suite_id: v.optional(v.number()),
    status: v.nullish(v.string(), null),
    conclusion,
  })),
});

export interface Listings {
  checks: v.InferOutput<typeof checkRuns>["check_runs"];
  statuses: v.InferOutput<typeof statuses>["statuses"];
  workflows: v.InferOutput<typeof workflowRuns>["workflow_runs"];
}

export interface CiResult {
  name: string;
  state: "passed" | "skipped" | "pending" | "failed";
}

export interface Ci {
  /** `unreadable` blocks like `pending`: a failure may hide behind it. */
  state: "passed" | "failed" | "pending" | "unreadable" | "unverified";
  why: string;
  /** Null where GitHub could not be asked. */
  results: CiResult[] | null;
}

/** A value that is not known to mean success never does. */
function stateOfRun(
  { status, conclusion }: { status: string | null; conclusion: string | null },
): CiResult["state"] {
  if (status !== "completed") return "pending";
  return conclusion === "success" || conclusion === "neutral"
    ? "passed"
    : conclusion === "skipped"
    ? "skipped"
    : "failed";
}

/** The results for one commit, without the workflow runs that a later run of the same kind replaced. */
export function resultsFor(commit: string, listings: Listings): CiResult[] {
  const atCommit = ({ head_sha }: { head_sha?: string }) => (head_sha ?? commit) === commit;
  const workflows = listings.workflows.filter(atCommit);
  const replaced = workflows.filter((run) =>
    workflows.some((other) =>
      other.workflow_id === run.workflow_id && other.event === run.event && other.run_number > run.run_number
    )
  );
  const checks = listings.checks.filter(atCommit)
    .filter(({ check_suite }) =>
      !check_suite || !replaced.some((run) => run.check_suite_id === check_suite.id)
    );
  return [
    ...checks.map((run) => ({ name: run.name, state: stateOfRun(run) })),
    // The combined state says "pending" where there are no statuses, so each one is read.
    ...listings.statuses.map(({ context, state }): CiResult => (
      { name: context, state: state === "success" ? "passed" : state === "pending" ? "pending" : "failed" }
    )),
    // A queued or broken workflow has no check runs yet.
    ...workflows.filter((run) => !replaced.includes(run))
      .map((run) => ({ name: `workflow ${run.name ?? run.workflow_id}`, state: stateOfRun(run) })),
  ];
}

export function missingChecks(results: CiResult[] | null, required: string[]): string[] {
  return required.filter((name) =>
    !results?.some((result) => result.name === name && result.state === "passed")
  );
}

export function judgeCi(results: CiResult[], required: string[]): Ci {
  const named = (state: CiResult["state"]) =>
    capped(unique(results.filter((result) => result.state === state).map(({ name }) => name)), 6).join(", ");
  const missing = missingChecks(results, required);
  if (named("failed")) return { state: "failed", why: `failed: ${named("failed")}`, results };
  if (named("pending")) return { state: "pending", why: `still running: ${named("pending")}`, results };
  if (!named("passed")) return { state: "unverified", why: "GitHub has no results for this commit", results };
  if (missing.length > 0) {
    return { state: "unverified", why: `required, but did not run: ${missing.join(", ")}`, results };
  }
  return { state: "passed", why: named("passed"), results };
}

/** GitHub answers 422 for a commit that was never pushed. */
function parsePages<S extends v.GenericSchema>(schema: S, answer: Pages): v.InferOutput<S>[] | null {
  if (answer.kind !== "pages") return answer.kind === "error" && answer.status === 422 ? [] : null;
  const parsed = v.safeParse(v.array(schema), answer.pages);
  return parsed.success && parsed.output.length > 0 ? parsed.output : null;
}

export async function readCi(
  session: Session,
  remote: string,
  commit: string,
  required: string[],
): Promise<Ci> {
  const repository = await findGitHubRepository(session, remote);
  if (!repository) return { state: "unverified", why: `${remote} is not on GitHub`, results: null };
  const read = (path: string) => readPages(session, repository, `${path}per_page=100`);
  const answers = await Promise.all([
    read(`commits/${commit}/check-runs?`),
    read(`commits/${commit}/status?`),
    read(`actions/runs?head_sha=${commit}&`),
  ]);
  if (answers[0].kind === "unavailable") return { state: "unverified", why: answers[0].why, results: null };
  const checks = parsePages(checkRuns, answers[0])?.flatMap((page) => page.check_runs);
  const isUnknownCommit = answers[0].kind === "error" && answers[0].status === 422;
  const reported = isUnknownCommit ? [] : parsePages(statuses, answers[1])?.flatMap((page) => page.statuses);
  const workflows = parsePages(workflowRuns, answers[2])?.flatMap((page) => page.workflow_runs);
  if (!checks || !reported || !workflows) {
    const why = answers.find((answer) => answer.kind !== "pages")?.why ??
      "its answer has an unexpected shape";
    return { state: "unreadable", why: `could not be read from GitHub: ${why}`, results: null };
  }
  return judgeCi(resultsFor(commit, { checks, statuses: reported, workflows }), required);
}
