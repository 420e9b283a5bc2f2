import { approvalProblem, attestGate } from "../gates/consent.ts";
import { awaitsRoom, coverageProblem, describeGate, type GateStatus, isSettled } from "../gates/status.ts";
import { advise, oah } from "../platform/advice.ts";
import type { Refusal } from "../platform/errors.ts";
import { isWithin, ledgerFile, TASKS_FOLDER } from "../platform/paths.ts";
import { inTurn, operands, shellWord } from "../platform/shell_words.ts";
import { capped, count, lastLines, linesOf } from "../platform/text.ts";
import { awaitsPanel, type ReviewStanding, reviewStanding, type ReviewSubject } from "../review/standing.ts";
import { planKey } from "../task/commit_state.ts";
import { intentProblem } from "../task/intent.ts";
import { deservesPage, recordKey, versionOf } from "../task/record_state.ts";
import { isGrave } from "../task/review_state.ts";
import { coveredBy, isCarried, isProtected, showScope, widen } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Facts } from "./facts.ts";
import { refusedByMode } from "./mode.ts";
import { hopelessGates, proofRule } from "./proof.ts";
import {
  amend,
  askForFix,
  type Choice,
  DISCARD,
  recording,
  retry,
  type Stop,
  stopAt,
  waive,
} from "./stop.ts";

// The predicates that the run loop, the single steps and landing all share. Each gives null when it holds.

const undoing = () => import("./undo.ts");
const accepting = () => import("./accept.ts");

export const undoPaperwork = (does: string): Choice => (
  { name: "undo", does, effect: async (task) => (await undoing()).restorePaperwork(task) }
);

const undoPaths = (does: string, paths: string[]): Choice => (
  {
    name: "undo",
    does,
    effect: async (task, _, facts) => await (await undoing()).undoPaths(task, facts, paths),
  }
);

export const gatesOf = ({ ledger }: Facts): GateStatus[] => ledger.value?.gates ?? [];

export function checkoutRule({ state, snapshot, rebase, isBranchGone }: Facts): Refusal | null {
  const { branch, worktree, name } = state;
  if (rebase) {
    const next = state.syncing ? oah`resume ${name}` : "Finish it, or end it with: git rebase --abort";
    return { code: "OAH_REBASE_IN_PROGRESS", message: `A rebase is under way in ${worktree}.`, next };
  }
  if (snapshot.conflicted.length > 0) {
    return {
      code: "OAH_CHECKOUT_DIRTY",
      message: `${worktree} has unresolved conflicts.`,
      details: capped(snapshot.conflicted),
    };
  }
  if (isBranchGone) {
    const again = `git -C ${shellWord(worktree)} switch ${shellWord(`--create=${branch}`)} ${state.lastHead}`;
    return {
      code: "OAH_BRANCH_DELETED",
      message: `The task's branch ${branch} was deleted. To drop the task too: oah release ${name} --abandon`,
      next: oah`resume ${name}`.afterRunning(again),
    };
  }
  return branch === null || snapshot.branch === branch ? null : {
    code: "OAH_BRANCH_CHANGED",
    message: `${worktree} is on ${snapshot.branch ?? "a detached head"}, but the task's branch is ${branch}.`,
    next: oah`resume ${name}`.afterRunning(`git -C ${shellWord(worktree)} switch ${operands(branch)}`),
  };
}

export function intentRule({ state, packet }: Facts): Refusal | null {
  return packet.problem ?? intentProblem(state, packet.value);
}

export function ledgerShapeRule({ state, packet, ledger }: Facts): Refusal | null {
  return ledger.problem ??
    coverageProblem(state.name, packet.value?.conditions ?? [], ledger.value.gates.map(({ gate }) => gate));
}

export function ledgerRule(facts: Facts): Refusal | null {
  return ledgerShapeRule(facts) ?? approvalProblem(facts.state, facts.ledger.value!);
}

export function scopeRule({ state, outOfScope, guarded }: Facts): Stop | null {
  const { frozen } = state.adjustments;
  if (guarded.length > 0) {
    return stopAt(
      {
        code: "OAH_PROTECTED_CHANGED",
        message: guarded.some(isProtected)
          ? "Files that say how oah judges work were changed:"
          : frozen && guarded.some(coveredBy(frozen.paths))
          ? `${frozen.what} were changed:`
          : "The wiki's task records, which oah alone writes, were changed:",
        details: capped(guarded),
      },
      undoPaths("put them back", guarded),
      {
        name: "keep",
        does: "let exactly this content go in; the base's rules still judge this task",
        effect: async (task, _, facts) => await (await accepting()).keepProtected(task, facts),
      },
    );
  }
  return outOfScope.length === 0 ? null : stopAt(
    {
      code: "OAH_SCOPE_EXCEEDED",
      message: `${count(outOfScope.length, "changed file")} outside the scope (${showScope(state.scope)}):`,
      details: capped(outOfScope),
    },
    {
      name: "widen",
      does: "add them to the scope",
      effect: async (task, _, { packet }) =>
        await (await accepting()).rescope(task, packet.value!, widen(state.scope, outOfScope)),
    },
    undoPaths("put them back as they were", outOfScope),
  );
}

export function changeRule({ state, changes }: Facts): Stop | null {
  const hasWork = changes.some((change) => !isWithin(TASKS_FOLDER, change.path) && !isCarried(state, change));
  return hasWork ? null : stopAt(
    {
      code: "OAH_NO_CHANGES",
      message: `${state.name} has changed no file, so there is nothing to review or land.`,
    },
    askForFix("tell the worker what is missing", "what to do"),
    DISCARD,
  );
}

/** The user's own finding is not closed on a worker's word. */
export function feedbackRule({ state: { unheeded }, content }: Facts): Stop | null {
  return unheeded?.content !== content ? null : stopAt(
    {
      code: "OAH_FIX_UNHEEDED",
      message: "The correction that you asked for changed no file. The worker says:",
      details: linesOf(unheeded.reply || "(nothing)"),
    },
    askForFix("ask again, in other words", "what should change"),
    { name: "dismiss", does: "leave the work as it is", effect: recording(() => ({ type: "left-as-is" })) },
  );
}

export function evidenceLines({ gate, evidence }: GateStatus): string[] {
  return [...describeGate(gate), ...lastLines(evidence?.output ?? "", 10).map((line) => `    | ${line}`)];
}

const amending = (status: GateStatus): Choice[] => status.gate.standing ? [] : [amend(status)];
const waiving = ({ state }: Facts, status: GateStatus): Choice[] =>
  state.adjustments.unwaivable?.[status.gate.ref] ? [] : [waive(status)];

export const waysRound = (
  facts: Facts,
  status: GateStatus,
): Choice[] => [...amending(status), ...waiving(facts, status)];

/** Why one gate is not met, for a gate that no further run or correction is due for. */
export function gateStop(facts: Facts, status: GateStatus): Stop {
  const { state, startCommand } = facts;
  const { gate, evidence } = status;
  const about = { gate: gate.ref, details: evidenceLines(status) };
  if (status.state === "abandoned") {
    const message = `${gate.ref} was abandoned, which is not a pass: ${gate.abandoned}`;
    const undo = gate.standing
      ? []
      : [undoPaperwork(`put ${ledgerFile(state.name)} back as you approved it`)];
    return {
      ...about,
      code: "OAH_GATES_HANDOFF_REQUIRED",
      message,
      choices: [...waiving(facts, status), ...undo],
    };
  }
  if (status.state === "unattested") {
    return {
      ...about,
      code: "OAH_GATES_MANUAL",
      message: `${gate.ref} has no check, so it needs your own look at ${state.worktree}`,
      details: [
        ...about.details,
        ...startCommand ? [`To start it: ${inTurn(`cd ${shellWord(state.worktree)}`, startCommand)}`] : [],
      ],
      hasNoDefault: true,
      choices: [
        {
          name: "attest",
          does: "it holds",
          needs: "what you saw",
          effect: (task, { text }) => attestGate(task, status, text),
        },
        askForFix("it does not hold", "what is wrong"),
        ...waiving(facts, status),
      ],
    };
  }
  if (status.state === "failed") {
    const failures = (state.attempts.repairs[gate.digest]?.count ?? 0) + 1;
    return {
      ...about,
      code: "OAH_GATES_UNMET",
      message: `${gate.ref} failed${failures > 1 ? ` ${failures} times in a row` : ""}: ${evidence?.why}.`,
      choices: [retry("run it again, and correct again if it fails"), ...waysRound(facts, status)],
    };
  }
  return {
    ...about,
    code: status.state === "timeout" ? "OAH_GATES_TIMEOUT" : "OAH_GATES_UNRUNNABLE",
    message:
      `${gate.ref} could not run: ${evidence?.why}. That says nothing about the work, so nothing was corrected.`,
    choices: [retry(), ...waysRound(facts, status)],
    next: status.state === "timeout"
      ? oah`gates check ${state.name} --timeout SECONDS`.noting(
        "more time, this once; a TIMEOUT line in the ledger gives it always",
      )
      : undefined,
  };
}

export function gatesRule(facts: Facts): Refusal | null {
  const { name } = facts.state;
  const unmet = gatesOf(facts).filter((status) => !isSettled(status) || awaitsRoom(status));
  const verdict = unmet.find((status) => !awaitsRoom(status) && status.state !== "unattested") ??
    unmet.find(awaitsRoom) ?? unmet[0];
  const problem = ledgerRule(facts);
  if (problem || !verdict) {
    return problem ?? (changeRule(facts) ? null : proofRule(facts)) ?? refusedByMode("gates", facts);
  }
  const id = verdict.gate.ref;
  const next = verdict.state === "unattested"
    ? oah`gates attest ${name} ${id} "what you saw"`
    : facts.state.adjustments.unwaivable?.[id]
    ? oah`resume ${name}`
    : advise(
      verdict.state === "abandoned" && oah`gates check ${name} --rerun`.noting("once you have seen to it"),
      oah`gates waive ${name} ${id} "why"`,
    );
  return !awaitsRoom(verdict) ? { ...gateStop(facts, verdict), next } : {
    code: "OAH_GATES_STALE",
    message: `No evidence for these files yet: ${
      unmet.filter(awaitsRoom).map(({ gate }) => gate.ref).join(", ")
    }.`,
    next: oah`gates check ${facts.state.name}`,
  };
}

export function subjectOf({ state, snapshot, content }: Facts): ReviewSubject {
  return { base: state.base, head: snapshot.head, content, intent: state.accepted?.digest ?? "" };
}

export function reviewOf(facts: Facts): ReviewStanding {
  return reviewStanding(facts.state.reviews, subjectOf(facts), facts.baseSettings.review);
}

/** A P0 that a member has given reaches the user even if the commit has changed since. */
export function needsPanel(facts: Facts): boolean {
  const { reviews } = facts.state;
  return awaitsPanel(reviews, subjectOf(facts)) ||
    Boolean(reviews.pendingPanel?.ballots.some(({ findings }) => findings.some(isGrave)));
}

/** Whether oah keeps the task's page in the wiki. It leaves alone one that the user has edited and kept. */
export function keepsRecord(facts: Facts): boolean {
  const { settings, changes, state } = facts;
  return settings.wiki.enabled && deservesPage(state) && !changeRule(facts) && !intentRule(facts) &&
    !changes.some(({ path }) => path === state.record.path);
}

/** A packet that lacks the very request is left without the user's words: they may have taken them out. */
export const holdsWords = ({ packet, state }: Facts): boolean =>
  packet.value !== null && (packet.value.said.length > 0 || !state.request);

/** Counted, and not compared, since a commit hook may have reformatted them. */
export const lacksWords = (facts: Facts): boolean =>
  holdsWords(facts) && facts.packet.value!.said.length < facts.state.said.length;

/** The plan has been revised since the commit's message was made from it. */
export const isMessageStale = ({ state, snapshot }: Facts): boolean => {
  const { open } = state.commit;
  return open?.head === snapshot.head && open.plan !== null && open.plan !== planKey(state);
};

/** Files that are not committed, or a page, packet or message that lags behind. Those alone never move a head that has a verdict. */
export function needsCommit(facts: Facts): boolean {
  const { snapshot, state, recordBlob } = facts;
  if (snapshot.dirty.length > 0) return true;
  if ((lacksWords(facts) || isMessageStale(facts)) && reviewOf(facts) === "due") return true;
  const { record, notices } = state;
  const isCurrent = record.key === recordKey(state) && versionOf(record, recordBlob) === record.digest;
  return !isCurrent && reviewOf(facts) === "due" && keepsRecord(facts) &&
    !notices.some(({ code }) => code === "OAH_WIKI_NOT_RECORDED");
}

/** The outcomes of the task's own gates on the present files. Those that only guard need not fail. */
export function ownOutcomes(facts: Facts): TaskState["onBase"] {
  return facts.state.adjustments.gatesOnlyGuard ? {} : Object.fromEntries(
    gatesOf(facts).flatMap(({ gate, evidence }) =>
      gate.check && !gate.standing && evidence ? [[gate.digest, evidence.outcome]] : []
    ),
  );
}

/** The planner is asked for better gates once, and only while the ledger is as it wrote it. */
export const mayReplan = (facts: Facts): boolean =>
  !facts.state.replanned && facts.state.draft?.ledger === facts.ledger.value?.text &&
  hopelessGates(facts).length > 0;
