// Reading a commit's CI from GitHub.
import * as v from "valibot";
import type { Session } from "../platform/repository.ts";
import { capped, linesOf, unique } from "../platform/text.ts";
import {
  ACTIONS_APP,
  checkRuns,
  type CiResult,
  lacksVerdict,
  resultsFor,
  statuses,
  workflowRuns,
} from "./ci_results.ts";
import { type Ci, type CiDemands, judgeCi, type OnBase, unmetChecks } from "./ci_verdict.ts";
import {
  findGitHubRepository,
  type GitHubFailure,
  type GitHubRepository,
  isDenied,
  type PagedAnswer,
  readPages,
  shaped,
  withSecondToken,
} from "./client.ts";

export type { Ci };

/** The base itself may have skipped a check, or still be running it. */
const BASE_COMMITS = 5;
/** How long a wait goes by what it has read of the base. */
const BASE_MEMORY_MS = 5 * 60_000;
const JOBS_ONLY = "this token sees only GitHub Actions and commit statuses";

/** What a commit's CI is judged by. */
export interface CiQuestion extends CiDemands {
  /** The commit that the change is made on. */
  base?: string;
}

export interface ResultPages {
  checks: PagedAnswer;
  statuses: PagedAnswer;
  workflows: PagedAnswer;
  /** `checks` holds the jobs of Actions, and no other app's check runs. */
  isJobsOnly?: true;
}

/** Null where the listing cannot be read, or has fewer items than it says. */
function itemsOf<Page extends { total_count?: number }, Item>(
  schema: v.GenericSchema<unknown, Page>,
  answer: PagedAnswer,
  pick: (page: Page) => Item[],
): Item[] | null {
  const read = shaped(v.array(schema), answer);
  if (read.kind !== "read") return null;
  const items = read.value.flatMap(pick);
  return read.value.some(({ total_count = 0 }) => total_count > items.length) ? null : items;
}

const jobs = v.object({ total_count: v.optional(v.number()), jobs: v.array(v.looseObject({})) });

/** The jobs of the workflow runs, in the form of the check runs that they are. */
async function jobsAsChecks(
  list: (path: string) => Promise<PagedAnswer>,
  workflows: PagedAnswer,
): Promise<PagedAnswer> {
  const runs = itemsOf(workflowRuns, workflows, (page) => page.workflow_runs);
  if (!runs) return workflows;
  const pages: unknown[] = [];
  for (const { id, check_suite_id } of runs) {
    const answer = await list(`actions/runs/${id}/jobs?`);
    const found = itemsOf(jobs, answer, (page) => page.jobs);
    if (!found) return answer;
    const origin = {
      app: { id: ACTIONS_APP, slug: "github-actions" },
      check_suite: check_suite_id ? { id: check_suite_id } : null,
    };
    pages.push({ check_runs: found.map((job) => ({ ...job, ...origin })) });
  }
  return { kind: "pages", pages: [{ check_runs: [] }, ...pages] };
}

export async function listResults(
  session: Session,
  repository: GitHubRepository,
  commit: string,
): Promise<ResultPages> {
  const list = (path: string, as = session) => readPages(as, repository, `${path}per_page=100`);
  const checksPath = `commits/${commit}/check-runs?`;
  const [checks, statuses, workflows] = await Promise.all([
    list(checksPath),
    list(`commits/${commit}/status?`),
    list(`actions/runs?head_sha=${commit}&`),
  ]);
  if (!isDenied(checks)) return { checks, statuses, workflows };
  // A fine-grained token cannot be given the right to read check runs. A workflow's own token has it.
  const second = withSecondToken(session);
  const again = second ? await list(checksPath, second) : checks;
  if (again.kind === "pages") return { checks: again, statuses, workflows };
  return { checks: await jobsAsChecks(list, workflows), statuses, workflows, isJobsOnly: true };
}

/** GitHub answers 422 for a commit that was never pushed. */
const isUnknownCommit = ({ checks, statuses, isJobsOnly }: ResultPages): boolean => {
  const answer = isJobsOnly ? statuses : checks;
  return answer.kind === "error" && (answer.status === 422 || Boolean(isJobsOnly && answer.status === 404));
};

export function resultsIn(answers: ResultPages, commit: string): CiResult[] | GitHubFailure {
  const isUnknown = isUnknownCommit(answers);
  const checks = isUnknown ? [] : itemsOf(checkRuns, answers.checks, (page) => page.check_runs);
  const reported = isUnknown ? [] : itemsOf(statuses, answers.statuses, (page) => page.statuses);
  const workflows = itemsOf(workflowRuns, answers.workflows, (page) => page.workflow_runs);
  if (checks && reported && workflows) return resultsFor(commit, { checks, statuses: reported, workflows });
  const asked = isUnknown ? [answers.workflows] : [answers.checks, answers.statuses, answers.workflows];
  return asked.find((answer) => answer.kind !== "pages") ??
    { kind: "error", status: null, why: "its answer has an unexpected shape" };
}

const signIn = ({ host }: GitHubRepository): string => `gh auth login --hostname ${host}`;

/** CI that GitHub did not show. Waiting does not mend a token. */
export function unreadCi(
  repository: GitHubRepository,
  failure: GitHubFailure,
  lead = "could not be read from GitHub",
): Ci {
  if (failure.kind === "unavailable") return { state: "unverified", why: failure.why, results: null };
  const ci: Ci = { state: "unreadable", why: `${lead}: ${failure.why}`, results: null };
  if (![401, 403, 404].includes(failure.status ?? 0)) return ci;
  const needs =
    `Let gh's token read the actions, commit statuses, contents and pull requests of ${repository.path}`;
  return { ...ci, isSettled: true, steps: [`${needs}, or: ${signIn(repository)}`] };
}

const remembered = new Map<string, { at: number; results: CiResult[] }>();

async function readOnBase(
  session: Session,
  repository: GitHubRepository,
  base: string,
  names: string[],
): Promise<OnBase | GitHubFailure> {
  for (const [key, { at }] of remembered) if (Date.now() - at > BASE_MEMORY_MS) remembered.delete(key);
  const history = await session.git.ask(["rev-list", "--first-parent", `--max-count=${BASE_COMMITS}`, base]);
  const onBase: OnBase = new Map();
  for (const commit of linesOf(history ?? base)) {
    const key = `${repository.host} ${repository.path} ${commit}`;
    const results = remembered.get(key)?.results ??
      resultsIn(await listResults(session, repository, commit), commit);
    if (!Array.isArray(results)) return results;
    if (!remembered.has(key)) remembered.set(key, { at: Date.now(), results });
    // Of two results with one name, the one that passed shows that the check can.
    for (const verdict of ["passed", "failed"] as const) {
      for (const { name, state } of results) {
        if (state === verdict && !onBase.has(name)) onBase.set(name, verdict);
      }
    }
    if (names.every((name) => onBase.has(name))) break;
  }
  return onBase;
}

/** How to start each run that has no verdict. */
function startingSteps({ host, path }: GitHubRepository, commit: string, results: CiResult[]): string[] {
  const steps = results.filter(lacksVerdict).map(({ state, run }) =>
    run === undefined
      ? `Start its checks again at https://${host}/${path}/commit/${commit}/checks`
      : state === "cancelled"
      ? `gh run rerun ${run} --repo ${host}/${path}`
      : `Approve the run at https://${host}/${path}/actions/runs/${run}`
  );
  return capped(unique(steps), 6);
}

export async function readCi(
  session: Session,
  remote: string,
  commit: string,
  question: CiQuestion,
): Promise<Ci> {
  const repository = await findGitHubRepository(session, remote);
  if (!repository) return { state: "unverified", why: `${remote} is not on GitHub`, results: null };
  const answers = await listResults(session, repository, commit);
  const results = resultsIn(answers, commit);
  if (!Array.isArray(results)) return unreadCi(repository, results);
  const failed = results.filter(({ state }) => state === "failed").map(({ name }) => name);
  const onBase = failed.length > 0 && question.base
    ? await readOnBase(session, repository, question.base, failed)
    : new Map();
  if (!(onBase instanceof Map)) {
    return unreadCi(repository, onBase, "of the base could not be read from GitHub");
  }
  const ci: Ci = {
    ...judgeCi(results, question, onBase),
    steps: startingSteps(repository, commit, results),
    isOnGitHub: !isUnknownCommit(answers),
  };
  if (!answers.isJobsOnly || !ci.isOnGitHub) return ci;
  const mayBeHidden = ci.state === "unverified" && unmetChecks(results, question).length > 0;
  const wider = mayBeHidden
    ? [`If another app reports it, use a token that can read checks: ${signIn(repository)}`]
    : [];
  return { ...ci, why: `${ci.why} (${JOBS_ONLY})`, steps: [...ci.steps!, ...wider] };
}

/** Whether anything has reported on a commit, or null where that cannot be read. */
export async function hasResults(session: Session, remote: string, commit: string): Promise<boolean | null> {
  const { results } = await readCi(session, remote, commit, { required: [], enforced: [] });
  return results && results.length > 0;
}
