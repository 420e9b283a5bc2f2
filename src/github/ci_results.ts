// From GitHub's three listings of a commit to the results that count.
import * as v from "valibot";

/** The app behind GitHub Actions. */
export const ACTIONS_APP = 15368;
/** Its runs attach to the commits that they look at, and check nothing. */
export const FACTORY_FILE = ".github/workflows/oah-factory.yml";

const AWAITS_APPROVAL = "action_required";
/** These do not pass, but they say nothing about the code. */
export const NO_VERDICT = ["cancelled", "stale", AWAITS_APPROVAL];

const conclusion = v.nullish(v.string(), null);
const total_count = v.optional(v.number());
export const checkRuns = v.object({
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
export const statuses = v.object({
  total_count,
  statuses: v.array(v.object({ context: v.string(), state: v.string(), avatar_url: v.nullish(v.string()) })),
});
export const workflowRuns = v.object({
  total_count,
  workflow_runs: v.array(v.object({
    id: v.optional(v.number()),
    path: v.nullish(v.string()),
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

interface Listings {
  checks: v.InferOutput<typeof checkRuns>["check_runs"];
  statuses: v.InferOutput<typeof statuses>["statuses"];
  workflows: v.InferOutput<typeof workflowRuns>["workflow_runs"];
}

type Check = Listings["checks"][number];
type Workflow = Listings["workflows"][number];

export interface CiResult {
  name: string;
  /** `cancelled` and `unapproved` are no verdict: somebody has to start the run. */
  state: "passed" | "skipped" | "pending" | "failed" | "cancelled" | "unapproved";
  /** The GitHub App that reported it, where that is known. */
  app?: number;
  /** It is a commit status, whose app GitHub does not state outright. */
  isStatus?: true;
  /** The id of its run on GitHub Actions. */
  run?: number;
  /** It failed in a workflow that passed, as a job with `continue-on-error` does. */
  isTolerated?: true;
}

export const lacksVerdict = ({ state }: Pick<CiResult, "state">): boolean =>
  state === "cancelled" || state === "unapproved";

/** An app's picture is filed under its id. */
const appIn = (avatar?: string | null): number | undefined =>
  Number(/\/in\/(\d+)\b/.exec(avatar ?? "")?.[1]) || undefined;

/** A value that is not known to mean success never does. */
function stateOf({ status, conclusion }: Check | Workflow): CiResult["state"] {
  if (status === AWAITS_APPROVAL) return "unapproved";
  if (status !== "completed") return "pending";
  if (conclusion === "success" || conclusion === "neutral") return "passed";
  if (conclusion === "skipped") return "skipped";
  if (conclusion === AWAITS_APPROVAL) return "unapproved";
  return NO_VERDICT.includes(conclusion ?? "") ? "cancelled" : "failed";
}

/** It has given a verdict, or is on its way to one. */
const speaks = (run: Check | Workflow): boolean => ["passed", "failed", "pending"].includes(stateOf(run));

/**
 * The runs of one workflow that others make needless. A later one for the same event replaces an earlier one, unless
 * it has no verdict. A cancelled one yields to a run for any event, since a concurrency group spans them.
 */
function needlessAmong(runs: Workflow[]): Workflow[] {
  const latest = (some: Workflow[]) =>
    some.reduce((most, { run_number }) => Math.max(most, run_number), -Infinity);
  const isCovered = runs.some(speaks);
  return [...Map.groupBy(runs, ({ event }) => event).values()].flatMap((alike) => {
    const decided = alike.filter((run) => !lacksVerdict({ state: stateOf(run) }));
    const last = latest(decided.length > 0 ? decided : alike);
    return alike.filter((run) => run.run_number !== last || (isCovered && stateOf(run) === "cancelled"));
  });
}

/** The check runs that count. `runOf` gives the workflow run of a job. */
function standingChecks(
  checks: Check[],
  runOf: (check: Check) => Workflow | undefined,
  standing: Set<Workflow>,
) {
  const keyOf = (check: Check) => JSON.stringify([check.name, check.app?.id, runOf(check)?.workflow_id]);
  const own = checks.filter((check) => !runOf(check) || standing.has(runOf(check)!));
  const spokenFor = new Set(own.filter(speaks).map(keyOf));
  const running = new Set(
    [...standing].filter((run) => stateOf(run) === "pending").map((run) => run.workflow_id),
  );
  return checks.filter((check) => {
    const run = runOf(check);
    // Within a run that counts, a cancelled job is no namesake's to answer for.
    if (!run) return stateOf(check) !== "cancelled" || !spokenFor.has(keyOf(check));
    if (standing.has(run)) return true;
    // A job that failed before its run was cancelled has had its say, unless another run does that job again.
    return stateOf(run) === "cancelled" && stateOf(check) === "failed" && !spokenFor.has(keyOf(check)) &&
      !running.has(run.workflow_id);
  });
}

/** The results for one commit, without those that another run has made needless. */
export function resultsFor(commit: string, listings: Listings): CiResult[] {
  const atCommit = ({ head_sha }: { head_sha?: string }) => (head_sha ?? commit) === commit;
  const all = listings.workflows.filter(atCommit);
  const needless = new Set([...Map.groupBy(all, (run) => run.workflow_id).values()].flatMap(needlessAmong));
  const isFactory = (run?: Workflow) => run?.path === FACTORY_FILE;
  const standing = new Set(all.filter((run) => !needless.has(run) && !isFactory(run)));
  const bySuite = new Map(all.map((run) => [run.check_suite_id, run]));
  const runOf = ({ check_suite }: Check) => check_suite ? bySuite.get(check_suite.id) : undefined;
  const checks = standingChecks(
    listings.checks.filter((check) => atCommit(check) && !isFactory(runOf(check))),
    runOf,
    standing,
  );
  const jobsOf = Map.groupBy(checks, runOf);
  // A queued or broken workflow has no jobs yet. One that did not pass counts by its jobs, where they say why.
  const workflows = [...standing].filter((run) => {
    const state = stateOf(run);
    return !(state === "failed" || lacksVerdict({ state })) ||
      !jobsOf.get(run)?.some((job) => stateOf(job) === state);
  });
  return [
    ...checks.map((check): CiResult => {
      const [state, run] = [stateOf(check), runOf(check)];
      const isTolerated = check.conclusion === "failure" && run && stateOf(run) === "passed";
      return { name: check.name, state, app: check.app?.id, run: run?.id, ...isTolerated && { isTolerated } };
    }),
    // The combined state says "pending" where there are no statuses, so each one is read.
    ...listings.statuses.map(({ context, state, avatar_url }): CiResult => ({
      name: context,
      state: state === "success" ? "passed" : state === "pending" ? "pending" : "failed",
      app: appIn(avatar_url),
      isStatus: true,
    })),
    ...workflows.map((run) => ({
      name: `workflow ${run.name ?? run.workflow_id}`,
      state: stateOf(run),
      run: run.id,
    })),
  ];
}
