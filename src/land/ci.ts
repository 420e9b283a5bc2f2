import * as v from "valibot";
import {
  findGitHubRepository,
  type GitHubRepository,
  type Pages,
  readPages,
  shaped,
} from "../platform/github.ts";
import type { Session } from "../platform/repository.ts";
import { capped, unique } from "../platform/text.ts";
import type { RequiredCheck } from "./branch_rules.ts";

const conclusion = v.nullish(v.string(), null);
const total_count = v.optional(v.number());
const checkRuns = v.object({
  total_count,
  check_runs: v.array(v.object({
    name: v.string(),
    head_sha: v.optional(v.string()),
    status: v.string(),
    conclusion,
    app: v.nullish(v.object({ id: v.number() })),
    check_suite: v.nullish(v.object({ id: v.number() })),
  })),
});
const statuses = v.object({
  total_count,
  statuses: v.array(v.object({ context: v.string(), state: v.string(), avatar_url: v.nullish(v.string()) })),
});
const workflowRuns = v.object({
  total_count,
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
  /** The GitHub App that reported it, where that is known. */
  app?: number;
  /** It is a commit status, whose app GitHub does not state outright. */
  isStatus?: true;
}

export interface CiDemands {
  /** By the policy. */
  required: string[];
  /** By rulesets and branch protection. */
  enforced: RequiredCheck[];
}

export interface Ci {
  /** `unreadable` blocks like `pending`: a failure may hide behind it. */
  state: "passed" | "failed" | "pending" | "unreadable" | "unverified";
  why: string;
  /** Null where GitHub could not be asked. */
  results: CiResult[] | null;
  /** A check that GitHub requires did not run. No exception applies, since it would get past the repository's rules. */
  isBinding?: boolean;
  /** The commit has been pushed. */
  isOnGitHub?: boolean;
}

/** An app's picture is filed under its id. */
const appIn = (avatar?: string | null): number | undefined =>
  Number(/\/in\/(\d+)\b/.exec(avatar ?? "")?.[1]) || undefined;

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
  const kinds = Map.groupBy(workflows, ({ workflow_id, event }) => `${workflow_id} ${event}`);
  const replaced = new Set([...kinds.values()].flatMap((runs) => {
    const last = runs.reduce((most, { run_number }) => Math.max(most, run_number), -Infinity);
    return runs.filter(({ run_number }) => run_number < last);
  }));
  const replacedSuites = new Set([...replaced].map((run) => run.check_suite_id));
  const checks = listings.checks.filter(atCommit)
    .filter(({ check_suite }) => !check_suite || !replacedSuites.has(check_suite.id));
  return [
    ...checks.map((run) => ({ name: run.name, state: stateOfRun(run), app: run.app?.id })),
    // The combined state says "pending" where there are no statuses, so each one is read.
    ...listings.statuses.map(({ context, state, avatar_url }): CiResult => ({
      name: context,
      state: state === "success" ? "passed" : state === "pending" ? "pending" : "failed",
      app: appIn(avatar_url),
      isStatus: true,
    })),
    // A queued or broken workflow has no check runs yet.
    ...workflows.filter((run) => !replaced.has(run))
      .map((run) => ({ name: `workflow ${run.name ?? run.workflow_id}`, state: stateOfRun(run) })),
  ];
}

const reports = (result: CiResult, { name, app }: RequiredCheck): boolean =>
  result.name === name && (app === null || result.app === app);

export function unmetChecks(results: CiResult[], { required, enforced }: CiDemands): RequiredCheck[] {
  return [...required.map((name) => ({ name, app: null })), ...enforced].filter((check) =>
    !results.some((result) => reports(result, check) && result.state === "passed")
  );
}

export function judgeCi(results: CiResult[], required: string[], enforced: RequiredCheck[] = []): Ci {
  const named = (state: CiResult["state"]) =>
    capped(unique(results.filter((result) => result.state === state).map(({ name }) => name)), 6).join(", ");
  const spelled = (checks: RequiredCheck[]) =>
    unique(
      checks.map(({ name, app }) =>
        app !== null && results.some((result) => result.name === name) ? `${name} (by app ${app})` : name
      ),
    ).join(", ");
  const missing = unmetChecks(results, { required, enforced });
  // GitHub itself accepts a skipped check, and knows who set a status.
  const absent = enforced.filter((check) =>
    !results.some((result) =>
      reports(result, check) || (result.name === check.name && result.isStatus && !result.app)
    )
  );
  if (named("failed")) return { state: "failed", why: `failed: ${named("failed")}`, results };
  if (named("pending")) return { state: "pending", why: `still running: ${named("pending")}`, results };
  if (absent.length > 0) {
    const why = `required by GitHub, so that no exception applies, but did not run: ${spelled(absent)}`;
    return { state: "unverified", why, results, isBinding: true };
  }
  if (!named("passed")) return { state: "unverified", why: "GitHub has no results for this commit", results };
  if (missing.length > 0) {
    return { state: "unverified", why: `required, but did not run: ${spelled(missing)}`, results };
  }
  return { state: "passed", why: named("passed"), results };
}

/** Null where the listing cannot be read, or has fewer items than it says. */
function itemsOf<Page extends { total_count?: number }, Item>(
  schema: v.GenericSchema<unknown, Page>,
  answer: Pages,
  pick: (page: Page) => Item[],
): Item[] | null {
  const read = shaped(v.array(schema), answer);
  if (read.kind !== "read") return null;
  const items = read.value.flatMap(pick);
  return read.value.some(({ total_count = 0 }) => total_count > items.length) ? null : items;
}

export async function readCi(
  session: Session,
  remote: string,
  commit: string,
  required: string[],
  enforced: RequiredCheck[] = [],
): Promise<Ci> {
  const repository = await findGitHubRepository(session, remote);
  if (!repository) return { state: "unverified", why: `${remote} is not on GitHub`, results: null };
  return ciIn(await listResults(session, repository, commit), commit, { required, enforced });
}

export type ResultPages = [checkRuns: Pages, statuses: Pages, workflowRuns: Pages];

export function listResults(
  session: Session,
  repository: GitHubRepository,
  commit: string,
): Promise<ResultPages> {
  const read = (path: string) => readPages(session, repository, `${path}per_page=100`);
  return Promise.all([
    read(`commits/${commit}/check-runs?`),
    read(`commits/${commit}/status?`),
    read(`actions/runs?head_sha=${commit}&`),
  ]);
}

export function ciIn(answers: ResultPages, commit: string, { required, enforced }: CiDemands): Ci {
  if (answers[0].kind === "unavailable") return { state: "unverified", why: answers[0].why, results: null };
  // GitHub answers 422 for a commit that was never pushed.
  const isUnknownCommit = answers[0].kind === "error" && answers[0].status === 422;
  const checks = isUnknownCommit ? [] : itemsOf(checkRuns, answers[0], (page) => page.check_runs);
  const reported = isUnknownCommit ? [] : itemsOf(statuses, answers[1], (page) => page.statuses);
  const workflows = itemsOf(workflowRuns, answers[2], (page) => page.workflow_runs);
  if (!checks || !reported || !workflows) {
    const why = answers.find((answer) => answer.kind !== "pages")?.why ??
      "its answer has an unexpected shape";
    return { state: "unreadable", why: `could not be read from GitHub: ${why}`, results: null };
  }
  const results = resultsFor(commit, { checks, statuses: reported, workflows });
  return { ...judgeCi(results, required, enforced), isOnGitHub: !isUnknownCommit };
}
