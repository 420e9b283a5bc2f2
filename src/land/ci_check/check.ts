import { readCiEvent } from "../../github/ci_event.ts";
import { refuseWorker } from "../../loop/control.ts";
import { parseConfig } from "../../platform/config.ts";
import { checked, type Refusal, refuse } from "../../platform/errors.ts";
import { CONFIG_FILE } from "../../platform/paths.ts";
import { chooseRemote, findTarget, type Target, targetName, targetRef } from "../../platform/remote.ts";
import type { Session } from "../../platform/repository.ts";
import { readRuleFile } from "../../platform/site.ts";
import { type Demands, demandsOf, parsePolicy } from "../../policy/policy.ts";
import { proveCommit, type Rerun } from "../../proof/for_ci.ts";
import { fetchReceipts, readReceipts } from "../../receipts/notes.ts";
import { decidingReceipt } from "../../receipts/proof.ts";
import { type CommitSubject, readSubject } from "../../receipts/subject.ts";
import { describeLeaks, exemptionFile, scanForSecrets } from "../../scan/scan.ts";
import type { ConditionProof } from "../../task/proof_state.ts";
import { failed, type Line, passed, skipped } from "../line.ts";
import * as commit from "./lines.ts";
import { claimOf, proofOf } from "./proof.ts";
import { findRange, tipOf } from "./range.ts";

export interface CommitVerdict {
  subject: CommitSubject;
  demands: Demands;
  gates: commit.GateLine[];
  conditions: ConditionProof[];
  lines: Line[];
}

export const firstBlocker = ({ lines }: Pick<CommitVerdict, "lines">): Refusal | null =>
  lines.find(({ blocker }) => blocker)?.blocker ?? null;

async function scanLine(session: Session, { base, head }: CommitSubject): Promise<Line> {
  const check = "secret scan";
  const { value: scan, problem } = await checked(() => scanForSecrets(session, { base, head }));
  if (problem) {
    return failed(check, { ...problem, next: "See to what the scanner reports, and check again." });
  }
  if (scan.leaks.length === 0) return passed(check, `${scan.scanner} found nothing in any commit`);
  const next = "Revoke it, take it out of the branch's history, and push again.\n" +
    `If it is no secret, land an exemption first (${exemptionFile(scan)}).`;
  return { ...failed(check, { ...describeLeaks(scan), next }), places: scan.leaks.slice(0, 10) };
}

/** Judges a change by its base's rules. All that git can tell is read before any command of the branch's runs. */
export async function judgeCommit(
  session: Session,
  subject: CommitSubject,
  { runGates = false, isQueued = false } = {},
): Promise<CommitVerdict> {
  const demands = demandsOf(parsePolicy(subject.rules.policy), subject.paths);
  const known = isQueued
    ? { reviewers: null, flows: null }
    : await commit.knownFrom(session, subject, demands);
  const [rules, scan] = await Promise.all([
    commit.rulesLine(session.git, subject),
    scanLine(session, subject),
  ]);
  let gates = commit.statedGates(subject);
  let rerun: Rerun | null = null;
  if (runGates) {
    const due = gates.filter(commit.isRunnable);
    const claim = await claimOf(session.git, subject);
    const { statuses } = rerun = await proveCommit(session, subject, due, claim);
    gates = gates.map((line) =>
      due.includes(line) ? commit.withEvidence(line, statuses[due.indexOf(line)]!) : line
    );
  }
  const { conditions, lines: proof } = proofOf(subject, rerun);
  const lines = [
    rules,
    ...isQueued
      ? [
        skipped(
          "receipt",
          "the merge queue made this commit; the pull request's own check saw to that",
        ),
      ]
      : commit.receiptLines(subject),
    ...commit.policyLines(subject, demands, { ...known, passedChecks: null }),
    commit.gatesLine(subject, gates, runGates, isQueued),
    ...proof,
    scan,
  ];
  return { subject, demands, gates, conditions, lines };
}

/**
 * A push does not say where its commit is to land, but a task's receipt does. That gives the branch no more than
 * it has in choosing the base of a pull request, and a pull request is judged by its own base whatever is said here.
 */
async function targetOfPush({ git, report }: Session, usual: Target, pushed: string): Promise<Target> {
  const head = await git.commitOf(pushed);
  const branch = head && decidingReceipt((await readReceipts(git, head)).receipts)?.target;
  if (!branch || branch === usual.branch) return usual;
  const target = { ...usual, branch };
  const tip = await git.attempt(["show-ref", "--verify", "--hash", targetRef(target)]);
  if (!tip.ok || await git.contains(tip.stdout.trim(), head)) return usual;
  report({
    kind: "did",
    ok: true,
    text: `the receipt is for ${targetName(target)}, whose rules judge this push`,
  });
  return target;
}

export interface CiCheckOptions {
  base?: string;
  head?: string;
  gates?: boolean;
}

/** The preflight that holds for every change, whoever made it. It waits for nothing, and records nothing. */
export async function checkForCi(session: Session, wish: CiCheckOptions): Promise<CommitVerdict> {
  const { git, env } = session;
  if (wish.gates) refuseWorker(session);
  if (wish.gates && env.GITHUB_EVENT_NAME === "pull_request_target") {
    refuse(
      "OAH_USAGE",
      "--gates runs the branch's code, and pull_request_target would hand it your secrets.",
      {
        next: "Run this job on pull_request.",
      },
    );
  }
  const event = readCiEvent(env, wish.base === undefined);
  // On a runner the checkout is the branch's, and must not say which remote or branch judges it.
  const local = env.GITHUB_EVENT_PATH ? null : readRuleFile(session.git, CONFIG_FILE);
  const { preflight } = (await checked(() => parseConfig(local))).value ?? parseConfig(null);
  const remote = await chooseRemote(git, preflight.remote);
  const timeoutSeconds = preflight.fetch_timeout;
  const named = wish.base ?? event?.base ?? null;
  const head = wish.head ?? event?.head ?? "HEAD";
  const fetched = await checked(() => remote && fetchReceipts({ git, remote, timeoutSeconds }));
  const base = typeof named === "string" ? named : await tipOf(
    session,
    named ? await targetOfPush(session, { remote, ...named }, head) : await findTarget(git, preflight),
    timeoutSeconds,
  );
  const range = await findRange(session, remote, base, head);
  const subject = await readSubject(git, remote, range);
  const isQueued = event?.isQueued === true && event.head === range.head;
  const verdict = await judgeCommit(session, subject, { runGates: wish.gates, isQueued });
  // A runner without credentials is no trouble where the workflow has fetched the notes itself.
  if (fetched.problem && !subject.receipt && firstBlocker(verdict)) {
    const text = `${fetched.problem.message} Only those that this checkout has were read.`;
    session.report({ kind: "notice", code: fetched.problem.code, text });
  }
  return verdict;
}
