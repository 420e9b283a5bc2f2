// The verdict on a commit that no task of this clone vouches for. CI and a teammate's `land --check` share it.
import { type Gate, parseLedger } from "../../gates/ledger.ts";
import { coverageProblem, type Evidence, type GateStatus } from "../../gates/status.ts";
import { describeIndependence } from "../../loop/summary.ts";
import { flowsOfCommit } from "../../modes/browser/receipt.ts";
import { type Advice, advise, type NextAdvice, oah } from "../../platform/advice.ts";
import type { Code } from "../../platform/codes.ts";
import { parseConfig } from "../../platform/config.ts";
import { checked } from "../../platform/errors.ts";
import type { Git } from "../../platform/git.ts";
import { RULE_PATHS, STANDING_FILE } from "../../platform/paths.ts";
import type { Session } from "../../platform/repository.ts";
import { inTurn } from "../../platform/shell_words.ts";
import { capped, count, lastLines, shortSha } from "../../platform/text.ts";
import { judgeChange, type Known } from "../../policy/judge.ts";
import { type Demands, parsePolicy } from "../../policy/policy.ts";
import { reviewProblem, statedOf } from "../../receipts/proof.ts";
import type { ReceiptGate } from "../../receipts/receipt.ts";
import type { CommitSubject } from "../../receipts/subject.ts";
import { rulesAt } from "../../worktree/init_files.ts";
import { failed, type Line, passed, skipped } from "../line.ts";

const SCANNER_FILES = [".gitleaks.toml", ".gitleaksignore", ".secretlintignore"];
const BY_HAND = advise(
  oah`packet new NAME --scope PATH`.noting("on the branch, for a receipt; fill it in"),
  oah`gates new`.noting("fill it in, and commit both"),
  oah`gates check --approve`.afterRunning(inTurn(`${oah`intent accept`}`, `${oah`start`}`)),
  oah`pr`.afterRunning(inTurn(`${oah`review`}`, `${oah`finish`}`)),
)!;

export interface GateLine {
  gate: Gate;
  name: string;
  state: ReceiptGate["state"] | Exclude<Evidence["outcome"], "passed"> | "unrun";
  remark: string;
  output: string[];
  /** The failures of the base that its author accepted as known. */
  known: number;
}

/** The commands that give the head a receipt, or a better one. */
function howToProve({ tasks: [task] }: CommitSubject): Advice {
  return task ? oah`pr ${task.name}`.after(`${oah`resume ${task.name}`}, then:`) : BY_HAND;
}

/** The task's proof: its receipt, its intent and its review. A change that brings no task needs none of its own. */
export function receiptLines(subject: CommitSubject): Line[] {
  const { head, tasks: [task], receipt, ignored } = subject;
  const warnings = ignored.map((why) => ({ text: `A receipt on ${shortSha(head)} does not count: ${why}.` }));
  const lacking = (check: string, code: Code, message: string) =>
    failed(check, { code, message, next: howToProve(subject) });
  if (!task) return [{ ...skipped("receipt", "none: the change was made without oah"), warnings }];
  if (!receipt) {
    const message = `${task.name} has no receipt for ${
      shortSha(head)
    }. One for any other commit does not count.`;
    return [{ ...lacking("receipt", "OAH_RECEIPT_MISSING", message), warnings }];
  }
  const { value, problem } = task.paperwork;
  const { intent, rounds, by, finished } = receipt;
  const broken = problem ?? coverageProblem(task.name, value.packet.conditions, value.gates);
  const unapproved = reviewProblem(receipt);
  return [
    { ...passed("receipt", `for exactly ${shortSha(head)}, by ${by}`), warnings },
    broken
      ? failed("intent", { ...broken, next: howToProve(subject) })
      : intent && intent.digest === value?.packet.digest
      ? passed("intent", `revision ${intent.revision} accepted, ${intent.digest.slice(0, 17)}`)
      : lacking("intent", "OAH_INTENT_NOT_ACCEPTED", `The intent of ${task.name} is not accepted.`),
    unapproved ? lacking("review", "OAH_LAND_REVIEW_REQUIRED", unapproved) : passed(
      "review",
      `round ${rounds.at(-1)!.round} by ${rounds.at(-1)!.engine} found nothing serious, ${
        describeIndependence(rounds.at(-1)!)
      }`,
    ),
    finished
      ? passed("finish", "the task finished at this commit, within its scope")
      : lacking("finish", "OAH_LAND_LEASE_OPEN", `${task.name} has not finished at this commit.`),
  ];
}

/** The base's standing gates, then each task's own, as their authors state them. */
export function statedGates({ standing, tasks, receipt }: CommitSubject): GateLine[] {
  const lineOf = (gate: Gate, name: string, stated: ReceiptGate[]): GateLine => {
    const said = statedOf(gate, stated);
    const remark = said?.said ?? (said?.flaky ? "flaky: it failed once, then passed" : "");
    return { gate, name, state: said?.state ?? "unrun", remark, output: [], known: said?.known ?? 0 };
  };
  return [
    ...standing.map((gate) =>
      lineOf(gate, gate.ref, receipt?.gates ?? tasks.flatMap(({ stated }) => stated))
    ),
    ...tasks.flatMap(({ name, paperwork, stated }) =>
      (paperwork.value?.gates ?? []).map((gate) =>
        lineOf(gate, tasks.length > 1 ? `${name}:${gate.ref}` : gate.ref, stated)
      )
    ),
  ];
}

export const isRunnable = ({ gate, state }: GateLine): boolean =>
  gate.check !== null && gate.abandoned === null && state !== "waived";

/** What a check showed here takes the place of whatever its author said. */
export function withEvidence(line: GateLine, { evidence, isKnown }: GateStatus): GateLine {
  if (!evidence) return { ...line, state: "unrunnable", remark: "it gave no result" };
  const { outcome, flaky, why, output, tests } = evidence;
  const remark = flaky ? "flaky: it failed once, then passed" : "";
  return outcome === "passed" || isKnown
    ? { ...line, state: "met", remark, known: isKnown ? tests!.failed : 0 }
    : { ...line, state: outcome, remark: why, output: lastLines(output, 10) };
}

/** Without a receipt, checks are left to `--gates`. What no check can show is owed by every change. */
export function gatesLine(
  subject: CommitSubject,
  gates: GateLine[],
  ran: boolean,
  isQueued: boolean,
): Line {
  const { receipt, tasks, base, fork } = subject;
  const inState = (...states: GateLine["state"][]) => gates.filter(({ state }) => states.includes(state));
  const names = (some: GateLine[]) => capped(some.map(({ name }) => name), 8).join(", ");
  const warnings = [
    ...inState("waived").map(({ name, remark }) => ({ text: `${name} was waived: ${remark}` })),
    ...inState("met").filter(({ known }) => known > 0)
      .map(({ name, known }) => ({ text: `${name} has ${count(known, "known failure")} of the base` })),
  ];
  const sync = oah`sync ${tasks[0]?.name}`.after("The branch is behind its base:");
  const behind = base !== fork && (tasks[0] ? sync : sync.noting("or rebase it"));
  const unmet = (message: string, details: string[], next: NextAdvice) => (
    {
      ...failed("gates", { code: "OAH_LAND_GATES_UNMET", message, details, next: advise(next, behind) }),
      warnings,
    }
  );
  // Whether a receipt is owed is the receipt line's matter.
  const broken = tasks.map(({ paperwork }) => paperwork.problem).find((each) =>
    each && each.code !== "OAH_RECEIPT_MISSING"
  );
  if (broken) return failed("gates", { ...broken, next: howToProve(subject) });
  const red = inState("failed", "timeout", "unrunnable");
  if (red.length > 0) {
    return unmet(
      `Run again on this commit, these did not pass: ${names(red)}.`,
      red.flatMap(({ name, gate, remark, output }) => [
        `${name}: ${gate.title} (${remark})`,
        ...output.map((line) => `    | ${line}`),
      ]),
      tasks[0] ? oah`fix ${tasks[0].name} "what the gate reports"` : "Correct it, and push again.",
    );
  }
  const own = tasks[0]?.paperwork.value?.gates ?? [];
  const isOwed = (line: GateLine) =>
    receipt
      ? line.gate.standing || own.includes(line.gate)
      : !isQueued && line.gate.standing && !isRunnable(line);
  const owed = inState("unrun").filter(isOwed);
  if (owed.length > 0) {
    const message = `No receipt shows these as met, attested or waived: ${names(owed)}.`;
    return unmet(
      message,
      capped(owed.map(({ name, gate }) => `${name}: ${gate.title}`)),
      howToProve(subject),
    );
  }
  if (!ran && !receipt && gates.length > 0) {
    return skipped("gates", "not run; `oah ci check --gates` runs them");
  }
  const parts = [
    `${inState("met").length} met${gates.length === 0 ? "" : ran ? ", run here" : ", as the receipt states"}`,
    ...(["attested", "waived"] as const).flatMap((state) =>
      inState(state).length > 0 ? `${state}: ${names(inState(state))}` : []
    ),
  ];
  return { ...passed("gates", parts.join("; ")), warnings };
}

/** What the head's receipt shows to the policy. */
export async function knownFrom(
  session: Session,
  { receipt, content, rules }: CommitSubject,
  { browserFlows: wanted }: Demands,
): Promise<Omit<Known, "passedChecks">> {
  return {
    reviewers: receipt && !reviewProblem(receipt) ? receipt.reviewers.length : 0,
    flows: await flowsOfCommit(session, { content, policy: parsePolicy(rules.policy), wanted }, receipt),
  };
}

/** One line for each demand but the required checks, which are CI's results and not the commit's. */
export function policyLines(subject: CommitSubject, demands: Demands, known: Known): Line[] {
  const checks = { docs: "docs", reviewers: "reviewers", flows: "browser flows" };
  return judgeChange(demands, known).flatMap(({ demand, state, code, message, missing }): Line[] => {
    if (demand === "checks") return [];
    if (state === "met") return [passed(checks[demand], message)];
    if (state === "unknown") {
      return [skipped(checks[demand], `${message} The pull request's own check saw to that.`)];
    }
    const record = demand === "flows" && oah`evidence record`;
    const next = demand === "docs"
      ? `Update ${missing[0]}, and push again.`
      : advise(record, howToProve(subject));
    return [failed(checks[demand], { code, message, next })];
  });
}

/** New rules do not judge the change that brings them, but broken ones would stop every change after it. */
export async function rulesLine(git: Git, { base, head, paths, rules }: CommitSubject): Promise<Line> {
  const changed = paths.filter((path) => RULE_PATHS.includes(path) || SCANNER_FILES.includes(path));
  const { problem } = await checked(async () => {
    if (changed.length === 0) return;
    const { config, gates, policy } = await rulesAt(git, head);
    parseConfig(config);
    parsePolicy(policy);
    await parseLedger(gates ?? "", STANDING_FILE, true);
  });
  if (problem) return failed("rules", problem);
  if (rules.fromCheckout) {
    return passed("rules", "the base has no oah config, so the change's own config and gates fill in");
  }
  const text = (path: string) =>
    `${path} changes. That takes effect once it has landed, and not for this change.`;
  return {
    ...passed(
      "rules",
      `from ${shortSha(base)}${
        changed.length > 0 ? `; ${count(changed.length, "file")} of them changed` : ""
      }`,
    ),
    warnings: changed.map((path) => ({ path, text: text(path) })),
  };
}
