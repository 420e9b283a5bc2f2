import { type Ci, readCi } from "../land/ci.ts";
import { hasWorkflows, moveTarget } from "../land/merge.ts";
import { describeLeaks, exemptionFile, scanForSecrets } from "../land/scan.ts";
import type { Code } from "../platform/codes.ts";
import { sleep } from "../platform/context.ts";
import { checked, insist, type Refusal, refuse } from "../platform/errors.ts";
import { ledgerFile, packetFile } from "../platform/paths.ts";
import { targetName } from "../platform/remote.ts";
import { capped, duration, linesOf, shellWord, shortSha } from "../platform/text.ts";
import { demandsOf, parsePolicy } from "../policy/policy.ts";
import type { LandingLine } from "../task/events.ts";
import { isShared, teammateConflict } from "../task/holding.ts";
import { allLeases, leaseConflict } from "../task/lease.ts";
import { showScope } from "../task/scope.ts";
import { fetchTip } from "../task/target.ts";
import type { Task } from "../task/task.ts";
import { type Facts, observeWork } from "./facts.ts";
import { knownOf, requiredLine } from "./policy_line.ts";
import * as rules from "./rules.ts";
import { describeIndependence } from "./summary.ts";

/** How long a pushed commit may go without any result before CI counts as absent. */
const CI_START_MS = 120_000;
const MAX_POLL_MS = 15_000;

export interface Line extends LandingLine {
  blocker: Refusal | null;
}

export interface Assessment {
  facts: Facts;
  head: string;
  /** The target's commit at the time of these checks. */
  tip: string | null;
  lines: Line[];
  ci: Ci | null;
  required: string[];
  exception: string | null;
  /** The first reason why it cannot land. */
  blocker: Refusal | null;
  /** Everything else holds, so the branch is fit to be pushed for CI. */
  onlyCiBlocks: boolean;
}

export interface LandOptions {
  offline?: boolean;
  acceptUnverifiedCi?: string;
}

function line(check: string, blocker: Refusal | null, note: string): Line {
  return { check, state: blocker ? "failed" : "passed", note: blocker?.message ?? note, blocker };
}

async function leaseLine(task: Task, { state, snapshot, now }: Facts, offline = false): Promise<Line> {
  const why = state.lease
    ? "still holds its lease"
    : state.finishedAt !== snapshot.head
    ? "has not finished at this commit"
    : null;
  const unfinished: Refusal | null = why === null ? null : {
    code: "OAH_LAND_LEASE_OPEN",
    message: `${state.name} ${why}.`,
    next: `oah ${state.request === null ? "finish" : "resume"} ${state.name}`,
  };
  const here = unfinished ?? leaseConflict(state.name, state.scope, allLeases(task.session), now);
  if (here || !isShared(state)) return line("lease", here, "finished, and its paths are free");
  const wasOffline = state.notices.some(({ code }) => code === "OAH_LEASE_OFFLINE");
  const past = wasOffline ? "; it worked --offline, without a shared lease" : "";
  if (offline) {
    // The fast-forward line blocks.
    return {
      ...line("lease", null, `teammates' leases were not asked (--offline)${past}`),
      state: "unverified",
    };
  }
  const { value, problem } = await checked(() => teammateConflict(task));
  const unasked = problem &&
    { ...problem, next: problem.code === "OAH_LEASES_UNREACHABLE" ? `oah land ${state.name}` : problem.next };
  return line("lease", unasked ?? value, `finished, and its paths are free in every clone${past}`);
}

async function intentLine(task: Task, facts: Facts): Promise<Line> {
  const { state, snapshot, packet, ledger } = facts;
  const files = [[packetFile(state.name), packet.value?.text], [
    ledgerFile(state.name),
    ledger.value?.text,
  ]] as const;
  const committed = await Promise.all(files.map(([path]) => task.git.show(snapshot.head, path)));
  const absent = files.find(([, text], index) =>
    text !== undefined && `${linesOf(committed[index] ?? "")}` !== `${linesOf(text)}`
  );
  const uncommitted: Refusal | null = absent
    ? {
      code: "OAH_LAND_DIRTY_TREE",
      message: `${absent[0]} is not committed as it stands.`,
      next: `git add -f ${absent[0]} && git commit`,
    }
    : null;
  const note = `revision ${state.accepted?.revision} accepted, ${state.accepted?.digest.slice(0, 17)}`;
  return line("intent", rules.intentRule(facts) ?? uncommitted, note);
}

function scopeLine(facts: Facts): Line {
  const { state, snapshot } = facts;
  const dirty: Refusal | null = snapshot.dirty.length === 0 ? null : {
    code: "OAH_LAND_DIRTY_TREE",
    message: `Not committed: ${capped(snapshot.dirty, 4).join(", ")}.`,
    next: `oah resume ${state.name}`,
  };
  return line(
    "scope",
    rules.checkoutRule(facts) ?? dirty ?? rules.scopeRule(facts),
    `within ${showScope(state.scope)}`,
  );
}

function reviewLine(facts: Facts): Line {
  const { name, series } = facts.state;
  const last = series.rounds.at(-1);
  // Uncommitted edits are the scope line's matter; the review is of the commit.
  const approved = last &&
    rules.reviewOf({ ...facts, content: facts.snapshot.dirty.length > 0 ? last.content : facts.content }) ===
      "approved";
  if (approved) {
    return line(
      "review",
      null,
      `round ${last.round} by ${last.engine} found nothing serious, ${describeIndependence(last)}`,
    );
  }
  const message = `${shortSha(facts.snapshot.head)} has no review that approves it.`;
  return line("review", { code: "OAH_LAND_REVIEW_REQUIRED", message, next: `oah resume ${name}` }, "");
}

function gatesLine(facts: Facts): Line {
  const problem = rules.gatesRule(facts);
  const waived = rules.gatesOf(facts).filter(({ state }) => state === "waived").map(({ gate }) => gate.ref);
  const note = `${rules.gatesOf(facts).length - waived.length} met${
    waived.length > 0 ? `; waived by you: ${waived.join(", ")}` : ""
  }`;
  const next = `oah resume ${facts.state.name}`;
  return line(
    "gates",
    problem && { code: "OAH_LAND_GATES_UNMET", message: problem.message, details: problem.details, next },
    note,
  );
}

/** It informs, and never blocks. Where the target has moved, its files are the ones that will meet the change. */
async function impactLine(task: Task, { state, snapshot }: Facts, tip: string | null): Promise<Line> {
  const [{ impactOfChange }, { summarize }] = await Promise.all([
    import("../impact/impact.ts"),
    import("../impact/show.ts"),
  ]);
  const change = { task: state.name, base: state.base, tree: snapshot.head };
  const seenFrom = tip && tip !== state.base && tip !== snapshot.head ? tip : undefined;
  const { value, problem } = await checked(() => impactOfChange(task.session, { ...change, seenFrom }));
  if (problem) return { check: "impact", state: "skipped", note: problem.message, blocker: null };
  return line(
    "impact",
    null,
    `${seenFrom ? `on ${targetName(state.target)} as it is now: ` : ""}${summarize(value)}`,
  );
}

async function forwardLine(task: Task, { state, snapshot }: Facts, tip: string): Promise<Line> {
  const name = targetName(state.target);
  const [hasArrived, descends] = await Promise.all([
    task.git.contains(tip, snapshot.head),
    task.git.contains(snapshot.head, tip),
  ]);
  if (hasArrived && snapshot.head !== state.base) {
    return line("fast-forward", null, `${name} has this commit already`);
  }
  const moved: Refusal | null = tip === state.base && descends ? null : {
    code: "OAH_LAND_BASE_MOVED",
    message: `${name} is now at ${shortSha(tip)}; the proof was made on ${shortSha(state.base)}.`,
    next: `oah sync ${state.name}`,
  };
  return line("fast-forward", moved, `${name} is still at ${shortSha(tip)}`);
}

async function scanLine(task: Task, { state, snapshot }: Facts): Promise<Line> {
  const { value: scan, problem } = await checked(() =>
    scanForSecrets(task.session, { base: state.base, head: snapshot.head })
  );
  const found: Refusal | null = !scan?.leaks.length ? null : {
    ...describeLeaks(scan),
    next:
      `Take it out of the history (git -C ${shellWord(state.worktree)} reset --soft ${
        shortSha(state.base)
      }), ` +
      `remove it from the files, then: oah resume ${state.name}\n` +
      `If it is no secret, land an exemption first (${exemptionFile(scan)}), then: oah sync ${state.name}`,
  };
  return line("secret scan", problem ?? found, `${scan?.scanner} found nothing in any commit`);
}

function ciLine(ci: Ci | null, exception: string | null, name: string): Line {
  if (!ci) {
    return { check: "CI", state: "skipped", note: "there is no remote, so CI does not apply", blocker: null };
  }
  if (ci.state === "passed") return line("CI", null, ci.why);
  const blocked = (state: Line["state"], code: Code, next: string): Line => (
    {
      check: "CI",
      state,
      note: ci.why,
      blocker: {
        code,
        message: `CI ${
          ci.state === "failed" || ci.state === "unreadable"
            ? ""
            : ci.state === "pending"
            ? "is "
            : "is unverified: "
        }${ci.why}.`,
        next,
      },
    }
  );
  if (ci.state === "failed") {
    return blocked("failed", "OAH_LAND_CI_FAILED", `oah fix ${name} "what CI reports"`);
  }
  if (ci.state !== "unverified") return blocked("pending", "OAH_LAND_CI_PENDING", `oah land ${name} --wait`);
  if (exception !== null) {
    return {
      check: "CI",
      state: "unverified",
      note: `${ci.why}; you accepted that: ${exception}`,
      blocker: null,
    };
  }
  const push = ci.results === null ? "" : `oah land ${name} --push\n`;
  return blocked(
    "unverified",
    "OAH_LAND_CI_UNVERIFIED",
    `${push}oah land ${name} --accept-unverified-ci "why"`,
  );
}

/** Evaluates every landing check at the exact head, against the target as it is now. */
export async function assess(task: Task, options: LandOptions = {}): Promise<Assessment> {
  const { session, state } = task;
  const { target, name } = state;
  const why = options.acceptUnverifiedCi?.trim();
  if (why === "") refuse("OAH_USAGE", "--accept-unverified-ci needs the reason in words.");
  const isOffline = options.offline && target.remote !== null;
  const [facts, fetched] = await Promise.all([
    observeWork(task),
    checked(() =>
      isOffline
        ? refuse("OAH_REMOTE_UNREACHABLE", `${targetName(target)} was not fetched (--offline).`, {
          next: `oah land ${name}`,
        })
        : fetchTip(task)
    ),
  ]);
  const { head } = facts.snapshot;
  const demands = demandsOf(parsePolicy(state.rules.policy), facts.changes.map(({ path }) => path));
  const unasked: Ci = { state: "unreadable", why: "was not read (--offline)", results: null };
  const [intent, impact, forward, scan, ci] = await Promise.all([
    intentLine(task, facts),
    impactLine(task, facts, fetched.value),
    fetched.problem ? line("fast-forward", fetched.problem, "") : forwardLine(task, facts, fetched.value),
    scanLine(task, facts),
    !target.remote
      ? null
      : isOffline
      ? unasked
      : readCi(session, target.remote, head, demands.requiredChecks),
  ]);
  if (why && ci?.state === "unverified" && state.ciExceptions[head] !== why) {
    task.record({ type: "ci-excepted", head, reason: why });
  }
  const exception = ci?.state === "unverified" ? task.state.ciExceptions[head] ?? null : null;
  const others = [
    await leaseLine(task, facts, options.offline),
    intent,
    scopeLine(facts),
    reviewLine(facts),
    gatesLine(facts),
    impact,
    requiredLine(demands, await knownOf(task, facts, ci), ci, name),
    forward,
    scan,
  ];
  const lines = [...others, ciLine(ci, exception, name)];
  const blocker = lines.find((each) => each.blocker)?.blocker ?? null;
  const onlyCiBlocks = blocker !== null && others.every((each) => !each.blocker);
  return {
    facts,
    head,
    tip: fetched.value,
    lines,
    ci,
    required: demands.requiredChecks,
    exception,
    blocker,
    onlyCiBlocks,
  };
}

/** Whether pushing the branch can be expected to bring results. */
export async function expectsCi(task: Task, { ci, head, tip, required }: Assessment): Promise<boolean> {
  if (ci?.state !== "unverified" || ci.results === null || task.state.pushed === head) return false;
  if (required.length > 0 || await hasWorkflows(task.git, head)) return true;
  return Boolean((await readCi(task.session, task.state.target.remote!, tip!, [])).results?.length);
}

/** Waits until CI has a verdict on the head, or has shown that it will give none. */
export async function waitForCi(
  task: Task,
  { head, required }: Assessment,
  timeoutMs: number,
): Promise<void> {
  const { session } = task;
  const startedAt = Date.now();
  for (let pause = 500;; pause = Math.min(pause * 1.5, MAX_POLL_MS)) {
    const ci = await readCi(session, task.state.target.remote!, head, required);
    const waited = Date.now() - startedAt;
    const mayStart = ci.state === "unverified" && ci.results !== null &&
      waited < Math.min(CI_START_MS, timeoutMs);
    const mayRecover = ci.state === "unreadable" && waited < Math.min(CI_START_MS, timeoutMs);
    if (ci.state !== "pending" && !mayStart && !mayRecover) return;
    if (waited >= timeoutMs) {
      refuse("OAH_LAND_CI_WAITING", `CI has no verdict after ${duration(waited)}; ${ci.why}.`, {
        next: `oah land ${task.name} --wait`,
      });
    }
    session.report({ kind: "doing", text: `CI: ${ci.why}` });
    await sleep(Math.min(pause, timeoutMs - waited), session.signal);
  }
}

export function checkConfirmation(task: Task, confirmed: string, head: string): void {
  if (confirmed.toLowerCase() === head) return;
  refuse("OAH_LAND_CONFIRM_MISMATCH", `You confirmed ${confirmed}, but the commit to land is ${head}.`, {
    next: `oah land ${task.name} --check`,
  });
}

/** Lands the assessed commit if it is the one that the user confirmed. */
export async function land(
  task: Task,
  { blocker, head, tip, lines }: Assessment,
  confirmed: string,
): Promise<void> {
  insist(blocker);
  checkConfirmation(task, confirmed, head);
  const checks = lines.map(({ check, state, note }) => ({ check, state, note }));
  task.record({ type: "landing", head, checks });
  await moveTarget(task, tip!, head);
  task.record({ type: "closed", ending: { how: "landed", head, checks } });
}
