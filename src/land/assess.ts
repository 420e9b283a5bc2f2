import type { MergeMethod } from "../github/branch_rules.ts";
import { exceptionFor } from "../github/ci_verdict.ts";
import { mergePull } from "../github/pull_merge.ts";
import { moveTarget } from "../github/push.ts";
import { type Facts, observeWork } from "../loop/facts.ts";
import { oah } from "../platform/advice.ts";
import { checked, insist, type Refusal, refuse } from "../platform/errors.ts";
import { targetName } from "../platform/remote.ts";
import { demandsOf, parsePolicy } from "../policy/policy.ts";
import type { Task } from "../task/task.ts";
import { fetchTip } from "../worktree/target.ts";
import { failed, type Line } from "./line.ts";
import {
  forwardLine,
  gatesLine,
  impactLine,
  intentLine,
  leaseLine,
  reviewLine,
  scanLine,
  scopeLine,
} from "./local_checks.ts";
import { weighNoCi } from "./no_ci.ts";
import { knownOf, requiredLine } from "./policy_check.ts";
import { ciLine, readRemote, type RemoteChecks, withEnforced } from "./remote_checks.ts";

export interface Assessment {
  facts: Facts;
  head: string;
  /** The target's commit at the time of these checks. */
  tip: string | null;
  lines: Line[];
  remote: RemoteChecks;
  exception: string | null;
  /** The first reason why it cannot land. */
  blocker: Refusal | null;
  /** Nothing but CI and the pull request's state can still block, so the branch is fit to be pushed. */
  isProven: boolean;
  /** It would land, if the user gave a reason for going without CI. */
  lacksOnlyCi: boolean;
}

export interface LandOptions {
  offline?: boolean;
  acceptUnverifiedCi?: string;
  /** A reason that the user has yet to confirm. It is not recorded. */
  proposedReason?: string;
  /** Merge the pull request this way, also where a push would do. */
  method?: MergeMethod;
}

/** Evaluates every landing check at the exact head, against the target as it is now. */
export async function assess(task: Task, options: LandOptions = {}): Promise<Assessment> {
  const { state } = task;
  const { target, name } = state;
  const why = options.acceptUnverifiedCi?.trim();
  if (why === "") refuse("OAH_USAGE", "--accept-unverified-ci needs the reason in words.");
  const isOffline = options.offline && target.remote !== null;
  const [facts, fetched] = await Promise.all([
    observeWork(task),
    checked(() =>
      isOffline
        ? refuse("OAH_REMOTE_UNREACHABLE", `${targetName(target)} was not fetched (--offline).`, {
          next: oah`land ${name}`,
        })
        : fetchTip(task)
    ),
  ]);
  const { head } = facts.snapshot;
  const policy = parsePolicy(state.rules.policy);
  const demands = demandsOf(policy, facts.changes.map(({ path }) => path));
  const reason = why ?? (options.proposedReason || state.ciExceptions[head]);
  const [intent, impact, forward, scan, remote] = await Promise.all([
    intentLine(task, facts),
    impactLine(task, facts, fetched.value),
    fetched.problem ? failed("fast-forward", fetched.problem) : forwardLine(task, facts, fetched.value),
    scanLine(task, facts),
    readRemote(task, head, { required: demands.requiredChecks, base: state.base, reason }, options),
  ]);
  const { ci, line: pull } = remote;
  const mayExcept = ci?.state === "unverified" && !ci.isBinding;
  const given = why && ci && exceptionFor(ci, why);
  if (given && state.ciExceptions[head] !== given) task.record({ type: "ci-excepted", head, reason: given });
  // One that was given before a check failed does not cover that.
  const recorded = task.state.ciExceptions[head];
  const accepted = ci && recorded !== undefined && exceptionFor(ci, recorded) === recorded ? recorded : null;
  const stated = accepted === null ? await weighNoCi(task, policy.noCi, remote, head) : null;
  const exception = accepted ?? (stated?.objection === null ? stated.reason : null);
  const local = [
    await leaseLine(task, facts, options.offline),
    intent,
    scopeLine(facts),
    reviewLine(facts),
    gatesLine(facts),
    impact,
    withEnforced(requiredLine(demands, await knownOf(task, facts, ci), ci, name), remote),
    forward,
    scan,
  ];
  const last = ciLine(remote, accepted, name, stated);
  const unproven = local.find((each) => each.blocker)?.blocker ??
    (pull?.state === "failed" ? pull.blocker : null);
  // CI needs the push, reviewers should not be asked before it has passed, and going without it is the last resort.
  const beforeCi = (remote.needsPush && ci?.state !== "failed") || mayExcept ? pull?.blocker : null;
  return {
    facts,
    head,
    remote,
    exception,
    tip: fetched.value,
    lines: [...local, ...pull ? [pull] : [], last],
    blocker: unproven ?? beforeCi ?? last.blocker ?? pull?.blocker ?? null,
    isProven: !unproven,
    lacksOnlyCi: !unproven && !pull?.blocker && mayExcept && exception === null,
  };
}

export function checkConfirmation(task: Task, confirmed: string, head: string): void {
  if (confirmed.toLowerCase() === head) return;
  const message = confirmed && head.startsWith(confirmed.toLowerCase())
    ? `--confirm takes the commit's whole id, which is ${head}.`
    : `You confirmed ${confirmed}, but the commit to land is ${head}.`;
  refuse("OAH_LAND_CONFIRM_MISMATCH", message, {
    next: oah`land ${task.name} --check`,
  });
}

/** Lands the assessed commit if it is the one that the user confirmed. */
export async function land(
  task: Task,
  { blocker, head, tip, lines, remote: { merge } }: Assessment,
  confirmed: string,
): Promise<void> {
  insist(blocker);
  checkConfirmation(task, confirmed, head);
  const checks = lines.map(({ check, state, note }) => ({ check, state, note }));
  task.record({ type: "landing", head, checks });
  if (merge) return await mergePull(task, merge.pull, merge.method, tip!, head);
  await moveTarget(task, tip!, head);
  task.record({ type: "closed", ending: { how: "landed", head, checks } });
}
