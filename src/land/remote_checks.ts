// The landing checks that GitHub answers: CI, and the pull request.
import { missingApprovals, obstacleIn, readMergeState } from "../github/approvals.ts";
import { type BranchRules, type MergeMethod, readBranchRules, unionOf } from "../github/branch_rules.ts";
import { type Ci, type CiQuestion, readCi, unreadCi } from "../github/ci.ts";
import { naming, unmetChecks } from "../github/ci_verdict.ts";
import type { GitHubRepository } from "../github/client.ts";
import { type Pull, readPull, remoteBranchOf, repositoryOf } from "../github/pulls.ts";
import { supersedes } from "../github/task_branch.ts";
import { advise, type NextAdvice, oah, type Word } from "../platform/advice.ts";
import type { Code } from "../platform/codes.ts";
import { targetName } from "../platform/remote.ts";
import { shortSha, unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { type Line, passed, skipped } from "./line.ts";

const CHECK = "pull request";
const WAYS: Record<MergeMethod, string> = { merge: "a merge commit", squash: "a squash", rebase: "a rebase" };

/** How a task's pull request stands. */
interface PullStanding {
  /** Null where none is open, and none is needed. */
  line: Line | null;
  /** Set where the landing merges this, in place of a push to the target. */
  merge?: { pull: Pull; method: MergeMethod };
  /** It is yet to be opened, or to be brought to the head. */
  needsPush?: true;
  isMerged?: true;
}

export interface RemoteChecks extends PullStanding {
  ci: Ci | null;
  demands: CiQuestion;
  open: Pull | null;
}

function held(state: Line["state"], code: Code, message: string, next: NextAdvice): PullStanding {
  return { line: { check: CHECK, state, note: message, blocker: { code, message, next } } };
}

async function mergeStanding(
  task: Task,
  repository: GitHubRepository,
  rules: BranchRules,
  pull: Pull,
  wanted?: MergeMethod,
): Promise<PullStanding> {
  const { number, url } = pull;
  const land = oah`land ${task.name}`;
  const refused = (why: string, next: NextAdvice) =>
    held("pending", "OAH_LAND_MERGE_REFUSED", `#${number} ${why}.`, next);
  if (pull.base !== task.state.target.branch) {
    return refused(`would be merged into ${pull.base}`, land.after(`Change its base at ${url}, then:`));
  }
  if (pull.draft) return refused("is a draft", land.after(`Mark it ready at ${url}, then:`));
  const read = await readMergeState(task.session, repository, number, rules);
  if (read.kind !== "read") return refused(`could not be read from GitHub: ${read.why}`, land);
  const { queue, methods, approvers } = read.value;
  const missing = missingApprovals(rules, read.value);
  if (missing.length > 0) {
    const message = `#${number} cannot be merged yet: ${missing.join("; ")}.`;
    return held(
      "pending",
      "OAH_LAND_APPROVAL_REQUIRED",
      message,
      land.after(`Ask its reviewers (${url}), then:`),
    );
  }
  if (queue !== "none") {
    const [message, first] = queue === "entered" ? [`#${number} is in the merge queue.`, null] : [
      `${pull.base} has a merge queue. oah does not add to it, since it merges onto commits that oah has not checked.`,
      `gh pr merge ${url} --match-head-commit ${pull.head}`,
    ];
    return held("pending", "OAH_LAND_MERGE_QUEUE", message, advise(first, land.after("Once it is merged:"))!);
  }
  const obstacle = obstacleIn(read.value);
  if (obstacle) return refused(`will not be merged by GitHub: ${obstacle}`, land.after(`See ${url}, then:`));
  const method = methods.find((method) => method === (wanted ?? method));
  if (!method) {
    return methods[0]
      ? refused(`can be merged only by ${methods.join(" or ")}`, land.with("--method", methods[0]))
      : refused("has no merge method that both the repository and the branch's rules allow", `See ${url}`);
  }
  const approved = approvers.length > 0 ? `, approved by ${approvers.join(", ")},` : "";
  return {
    line: passed(CHECK, `#${number}${approved} lands by ${WAYS[method]}`),
    merge: { pull, method },
  };
}

/** No rule holds a push to the target back, but the user should see what people have said before their yes. */
async function adviceOn(
  task: Task,
  repository: GitHubRepository,
  rules: BranchRules,
  { number, draft, base }: Pull,
): Promise<Line> {
  const read = await readMergeState(task.session, repository, number, rules);
  const remarks = [
    ...base === task.state.target.branch ? [] : [`it is for ${base}`],
    ...draft ? ["it is a draft"] : [],
    ...read.kind === "read"
      ? missingApprovals(rules, read.value)
      : [`its reviews could not be read: ${read.why}`],
  ];
  if (remarks.length === 0) return passed(CHECK, `#${number} is at this commit, and lands with it`);
  return skipped(CHECK, `no rule asks for #${number}, but ${remarks.join("; ")}`);
}

async function pullStanding(
  task: Task,
  repository: GitHubRepository,
  rules: BranchRules,
  { head, pull, method }: { head: string; pull: Pull | null; method?: MergeMethod },
): Promise<PullStanding> {
  const { name, target } = task.state;
  const unpushed = (message: string): PullStanding => (
    {
      ...held(
        "pending",
        "OAH_LAND_PULL_REQUIRED",
        message,
        advise(oah`pr ${name}`, oah`land ${name} --push`)!,
      ),
      needsPush: true,
    }
  );
  if (pull?.state === "merged") {
    const message = `#${pull.number} is merged on GitHub.`;
    return { ...held("failed", "OAH_LAND_OUTCOME_UNCERTAIN", message, oah`land ${name}`), isMerged: true };
  }
  if (pull?.state !== "open") {
    if (!rules.pullOnly) return { line: null };
    const why = method ? "--method needs a pull request" : `${targetName(target)} takes only pull requests`;
    return unpushed(`${why}, and ${pull ? `#${pull.number} is closed` : "none is open"}.`);
  }
  if (!await supersedes(task, head, pull.head)) {
    const message = `#${pull.number} is at ${
      shortSha(pull.head)
    }, with commits that this task does not have.`;
    return held("failed", "OAH_PR_DIVERGED", message, oah`resume ${name}`);
  }
  if (pull.head !== head) return unpushed(`#${pull.number} is still at ${shortSha(pull.head)}.`);
  return rules.pullOnly
    ? await mergeStanding(task, repository, rules, pull, method)
    : { line: await adviceOn(task, repository, rules, pull) };
}

/** Whatever could not be read blocks, since a demand may hide behind it. */
export async function readRemote(
  task: Task,
  head: string,
  asked: Omit<CiQuestion, "enforced">,
  { offline, method }: { offline?: boolean; method?: MergeMethod },
): Promise<RemoteChecks> {
  const { session, state: { target, pull: known } } = task;
  const needsPull = Boolean(known?.demanded || method);
  const unable = (why: string): PullStanding =>
    held("failed", "OAH_PR_UNAVAILABLE", `This landing needs a pull request, but ${why}.`, oah`doctor`);
  const plain = (ci: Ci | null): RemoteChecks => (
    {
      ci,
      demands: { ...asked, enforced: [] },
      open: null,
      ...needsPull && (!ci || ci.state === "unverified")
        ? unable(ci?.why ?? "there is no remote")
        : { line: null },
    }
  );
  if (!target.remote) return plain(null);
  if (offline) return plain({ state: "unreadable", why: "was not read (--offline)", results: null });
  const repository = await repositoryOf(task);
  if (!repository) {
    return plain({ state: "unverified", why: `${target.remote} is not on GitHub`, results: null });
  }
  const [given, pull] = await Promise.all([
    readBranchRules(session, repository, target.branch),
    readPull(task, repository),
  ]);
  if (given.kind !== "read" || pull.kind !== "read") {
    const failure = [given, pull].find((read) => read.kind !== "read")!;
    const what = given.kind === "read"
      ? `the pull requests of ${remoteBranchOf(task)}`
      : `the rules of ${target.branch}`;
    return plain(
      failure.kind === "unavailable"
        ? { state: "unverified", why: `${failure.why}, so ${what} could not be read either`, results: null }
        : unreadCi(repository, failure, `cannot be judged without ${what}`),
    );
  }
  const rules = unionOf(given.value, { pullOnly: needsPull });
  const demands = { ...asked, enforced: rules.checks };
  const [ci, standing] = await Promise.all([
    readCi(session, target.remote, head, demands),
    pullStanding(task, repository, rules, { head, pull: pull.value, method }),
  ]);
  const open = pull.value?.state === "open" ? pull.value : null;
  return { ...standing, ci, demands, open };
}

/** Adds the checks that GitHub requires to the line for those of the policy. The CI line is the one that blocks. */
export function withEnforced(policy: Line, { ci, demands: { required, enforced } }: RemoteChecks): Line {
  if (policy.blocker || enforced.length === 0 || !ci) return policy;
  const unmet = unmetChecks(ci.results ?? [], { required, enforced });
  if (unmet.length === 0) {
    return {
      ...policy,
      note: `${policy.note}; GitHub requires ${unique(enforced.map(({ name }) => name)).join(", ")}`,
    };
  }
  const state = ci.state === "failed" || ci.state === "pending" ? ci.state : "unverified";
  return { ...policy, state, note: `not passed: ${unique(unmet.map(({ name }) => name)).join(", ")}` };
}

/** The flag for an exception, where one is possible. For failed checks the reason has to name them. */
export function exceptionFlag({ state, isBinding, blamed = [], advisory = [] }: Ci): Word[] | null {
  if (isBinding || (state !== "unverified" && state !== "failed")) return null;
  const why = state === "failed" ? naming([...blamed, ...advisory], "why") : { blank: "why" };
  return ["--accept-unverified-ci", why];
}

/** The policy's word that there is no CI that oah can read. */
export interface Statement {
  reason: string;
  /** Why it does not hold for this landing, or null where it does. */
  objection: string | null;
}

const STATE_NO_CI = oah`policy no-ci ${{ blank: "why" }}`.after(
  "If the project has no CI that oah can read, say so once:",
);

export function ciLine(
  { ci, needsPush, open }: Pick<RemoteChecks, "ci" | "needsPush" | "open">,
  exception: string | null,
  name: string,
  stated: Statement | null = null,
): Line {
  const check = "CI";
  if (!ci) {
    return skipped(check, "there is no remote, so CI does not apply");
  }
  const blocked = (state: Line["state"], code: Code, lead: string, next: NextAdvice[]): Line => (
    { check, state, note: ci.why, blocker: { code, message: `CI ${lead}${ci.why}.`, next: advise(...next) } }
  );
  const [land, flag, steps] = [oah`land ${name}`, exceptionFlag(ci), ci.steps ?? []];
  switch (ci.state) {
    case "passed":
      return passed(check, ci.why);
    case "failed":
      return blocked("failed", "OAH_LAND_CI_FAILED", "", [
        open ? oah`fix ${name} --from-pr` : oah`fix ${name} "what CI reports"`,
        ...flag ? [land.with(...flag).after("If the change is not the cause:")] : [],
      ]);
    case "pending":
    case "unreadable":
      return blocked("pending", "OAH_LAND_CI_PENDING", ci.state === "pending" ? "is " : "", [
        ...steps,
        land.with("--wait"),
      ]);
  }
  if (exception !== null) {
    return { check, state: "unverified", note: `${ci.why}; you accepted that: ${exception}`, blocker: null };
  }
  if (stated?.objection === null) {
    return {
      check,
      state: "unverified",
      note: `${ci.why}; the policy accepts that: ${stated.reason}`,
      blocker: null,
    };
  }
  const lead = stated
    ? `is unverified, and the policy's noCi does not hold, since ${stated.objection}: `
    : "is unverified: ";
  const isOut = (open !== null && !needsPush) || ci.isSettled;
  return blocked("unverified", "OAH_LAND_CI_UNVERIFIED", lead, [
    ...steps,
    ...ci.results === null || ci.isOtherwiseGreen ? [] : [land.with(isOut ? "--wait" : "--push")],
    ...flag ? [land.with(...flag)] : [],
    ...flag && !stated && !ci.results?.length ? [STATE_NO_CI] : [],
  ]);
}
