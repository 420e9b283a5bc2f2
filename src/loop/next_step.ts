import { approvalProblem } from "../gates/consent.ts";
import type { GateStatus } from "../gates/status.ts";
import { needsRenewal } from "../leases/lease.ts";
import { type BrowserAction, flowsRule, untilFlowsPass } from "../modes/browser/next.ts";
import { designedStop, designStep } from "../modes/design/next.ts";
import { type EvolutionAction, evolving } from "../modes/evolve/next.ts";
import * as gap from "../modes/gap/next.ts";
import {
  beforeAnyRule,
  type ExperimentAction,
  untilMeasured,
  whileExperimenting,
} from "../modes/optimize/next.ts";
import { whileTeamWorks } from "../modes/team/next.ts";
import type { Refusal } from "../platform/errors.ts";
import { capped, shortSha } from "../platform/text.ts";
import { budgetProblem } from "../task/budget.ts";
import type { Approach } from "../task/events.ts";
import { revisionProblem } from "../task/intent.ts";
import { isUsers } from "../task/review_state.ts";
import type { TaskState } from "../task/state.ts";
import { whyMissing } from "../worktree/places.ts";
import { confirmation, greenOnBase, labelled, lineChanges } from "./confirmation.ts";
import type { BareFacts, Facts } from "./facts.ts";
import { retryAt } from "./outage.ts";
import * as rules from "./rules.ts";
import { type Choice, type Stop, stopAt } from "./stop.ts";
import { afterFailure, afterOscillation } from "./stuck.ts";

const MAX_RESOLVE_ATTEMPTS = 2;

/** What oah can do by itself. */
export type Action =
  | ExperimentAction
  | EvolutionAction
  | BrowserAction
  | gap.GapAction
  | { kind: "check" | "replan"; gates: GateStatus[] }
  | { kind: "repair"; gates: GateStatus[]; approach: Approach | null }
  | { kind: "accept"; shown: string[] }
  | {
    kind:
      | "recover"
      | "adopt"
      | "set-up"
      | "plan"
      | "assume"
      | "conclude"
      | "write-draft"
      | "lease"
      | "baseline"
      | "build"
      | "run-steps"
      | "correct"
      | "third-way"
      | "wait"
      | "commit"
      | "satisfy-hooks"
      | "review"
      | "panel"
      | "finish"
      | "resolve"
      | "continue-rebase"
      | "settle-rebase";
  };

export type Rest = { kind: "stop"; stop: Stop } | { kind: "ready" } | { kind: "ended" };
export type Step = Action | { kind: "prepare" } | Rest;

const PAID = new Set<Step["kind"]>([
  "plan",
  "replan",
  "build",
  "run-steps",
  "try-idea",
  "repair",
  "mend-flows",
  "sharpen",
  "correct",
  "third-way",
  "satisfy-hooks",
  "resolve",
  "review",
  "panel",
  "wonder",
  "reflect",
]);

const halt = (stop: Stop | null): Step | null => stop && { kind: "stop", stop };
const block = (refusal: Refusal | null, ...choices: Choice[]): Step | null =>
  halt(refusal && stopAt(refusal, ...choices));
const actOrHalt = (next: Action | Stop | null): Step | null => next && "code" in next ? halt(next) : next;

function duringSync({ state, rebase }: Facts): Step | null {
  if (!state.syncing) return null;
  if (!rebase) return { kind: "settle-rebase" };
  if (rebase.unresolved.length === 0) return { kind: "continue-rebase" };
  return state.syncing.attempts < MAX_RESOLVE_ATTEMPTS ? { kind: "resolve" } : block(
    {
      code: "OAH_SYNC_CONFLICT",
      message: `The correction left conflicts in ${state.worktree}:`,
      details: capped(rebase.unresolved),
      next: `Resolve them there and "git add" them, then: oah resume ${state.name}`,
    },
    { name: "retry", does: "have the worker try again" },
    { name: "abort", does: "end the rebase and keep the branch as it was" },
  );
}

/** Shows the one screen. `--yes` answers it, but only for what was drafted before any worker ran. */
function confirm(facts: Facts, why: Refusal, others: Choice[]): Step | null {
  const { state } = facts;
  const shown = confirmation(facts, facts.packet.value!, rules.gatesOf(facts));
  const designed = designedStop(facts, shown);
  if (designed) return halt(designed);
  if (state.trusted && !state.started) return { kind: "accept", shown };
  const edit =
    `To change anything first, edit the files in ${state.worktree}/.oah/tasks/${state.name}, then: oah resume ${state.name}`;
  const yes: Choice = { name: "yes", does: "accept this, and let these checks run" };
  // What a worker rewrote is more likely to need undoing than accepting.
  const choices = state.touched.length > 0 ? [...others, yes] : [yes, ...others];
  return block({
    ...why,
    details: [...shown, ...labelled("Changed", why.details ?? [])],
    next: state.started ? undefined : edit,
  }, ...choices);
}

function untilAgreed(facts: Facts): Step | null {
  const { state, packet, ledger } = facts;
  const undo: Choice[] = state.accepted
    ? [{ name: "undo", does: "put the packet and the gates back as you agreed to them" }]
    : [];
  const broken = packet.problem ?? revisionProblem(state, packet.value) ?? rules.ledgerShapeRule(facts);
  // The standing gates are named by their commit, and no undo would mend them.
  if (broken?.message.startsWith(`${shortSha(state.base)}:`)) {
    return block({ ...broken, next: `Correct that on ${state.target.branch}, then: oah sync ${state.name}` });
  }
  if (broken) return block(broken, ...undo);
  const unagreed = rules.intentRule(facts) ?? approvalProblem(state, ledger.value!);
  if (!unagreed) return null;
  const isHandedOver = state.inheritedFrom !== undefined && !state.ledger;
  const message = unagreed.code !== "OAH_GATES_UNAPPROVED"
    ? unagreed.message
    : isHandedOver
    ? `This task comes from ${state.inheritedFrom}. Its checks run here only once you approve them.`
    : "The checks are not the ones that you last approved.";
  const edits = state.accepted ? lineChanges(state.accepted.packet, packet.value!.text) : [];
  return confirm(
    facts,
    { ...unagreed, message, details: edits },
    state.started && state.accepted && !isHandedOver ? undo : [rules.DISCARD],
  );
}

/** The outcomes of the task's own gates on the present files. Those of experiments only guard, so none must fail. */
export function ownOutcomes(facts: Facts): TaskState["onBase"] {
  return facts.state.experiments ? {} : Object.fromEntries(
    rules.gatesOf(facts).flatMap(({ gate, evidence }) =>
      gate.check && !gate.standing && evidence ? [[gate.digest, evidence.outcome]] : []
    ),
  );
}

function beforeTheWork(facts: Facts): Step | null {
  const { state } = facts;
  const gates = rules.gatesOf(facts);
  const isRecorded = JSON.stringify(ownOutcomes(facts)) === JSON.stringify(state.onBase);
  if (!isRecorded || gates.some(({ state }) => state === "unrun")) return { kind: "baseline" };

  const standing = gates.filter(({ gate }) => gate.standing && !state.redAdopted.includes(gate.digest));
  const stuck = standing.find(({ state }) => state === "timeout" || state === "unrunnable");
  if (stuck) return halt(rules.gateStop(facts, stuck));
  const red = standing.find(({ state }) => state === "failed");
  if (red) {
    return halt({
      code: "OAH_BASE_RED",
      message: `${red.gate.ref} already fails on the base, before any work: ${red.evidence?.why}.`,
      details: rules.evidenceLines(red),
      gate: red.gate.ref,
      choices: [
        { name: "fix", does: "have this task make it pass too" },
        rules.WAIVE,
        rules.RETRY,
        rules.DISCARD,
      ],
      next: `Or land a fix for it first, then: oah sync ${state.name}`,
    });
  }

  const green = greenOnBase(state, gates).filter(({ gate }) => !state.greenSeen.includes(gate.digest));
  const mayReplan = !state.replanned && state.draft?.ledger === facts.ledger.value?.text;
  const unreproduced = gap.greenGapStop(facts, mayReplan && green.length > 0);
  if (unreproduced || green.length === 0) return halt(unreproduced);
  if (mayReplan) return { kind: "replan", gates: green };
  const message = `Already green on the base, and so no proof of the change: ${
    green.map(({ gate }) => gate.ref).join(", ")
  }.`;
  const step = confirm(facts, { code: "OAH_GATES_ALREADY_GREEN", message }, [rules.AMEND, rules.DISCARD]);
  return step?.kind === "stop" ? halt({ ...step.stop, gate: green[0]!.gate.ref }) : step;
}

function untilGatesPass(facts: Facts, gates: GateStatus[]): Step | null {
  const inState = (...states: GateStatus["state"][]) => gates.filter(({ state }) => states.includes(state));
  if (inState("unrun").length > 0) return { kind: "check", gates: inState("unrun") };
  const [stuck] = inState("timeout", "unrunnable");
  if (stuck) return halt(rules.gateStop(facts, stuck));
  const failed = inState("failed");
  if (failed.length === 0) return null;
  const way = afterFailure(facts, failed);
  return "code" in way ? halt(way) : { kind: "repair", gates: failed, ...way };
}

function untilCommitted(facts: Facts): Step | null {
  const { state, content } = facts;
  if (!rules.needsCommit(facts)) return null;
  const failure = state.commitFailure;
  if (failure?.content !== content) return { kind: "commit" };
  return failure.fix ? { kind: "satisfy-hooks" } : block(
    {
      code: "OAH_COMMIT_FAILED",
      message: `git did not make the commit in ${state.worktree}:`,
      details: failure.output.slice(-12),
    },
    { name: "retry", does: "try again, once you have seen to the cause" },
    { name: "fix", does: "have the worker correct what a hook complains of" },
    { name: "subject", does: "commit under another subject line", needs: "the subject" },
  );
}

function work(facts: Facts): Step {
  const { state, snapshot } = facts;
  const gates = rules.gatesOf(facts);
  const waitingAt = (wanted: GateStatus["state"]) => {
    const status = gates.find(({ state }) => state === wanted);
    return halt(status ? rules.gateStop(facts, status) : null);
  };
  const review = rules.reviewOf(facts);
  const circling = afterOscillation(facts);
  return waitingAt("abandoned") ??
    (state.started ? null : beforeTheWork(facts)) ??
    actOrHalt(gap.untilEnshrined(facts)) ??
    actOrHalt(whileExperimenting(facts)) ??
    actOrHalt(whileTeamWorks(state)) ??
    (state.implemented ? null : { kind: "build" }) ??
    (circling === "third-way" ? { kind: circling } : halt(circling)) ??
    (review === "undecided"
      ? halt(rules.reviewStop(facts))
      : review === "open"
      ? { kind: "correct" }
      : null) ??
    halt(rules.changeRule(facts) ? null : rules.feedbackRule(facts)) ??
    untilGatesPass(facts, gates.filter(({ gate }) => !gate.standing)) ??
    actOrHalt(gap.untilShown(facts)) ??
    untilGatesPass(facts, gates.filter(({ gate }) => gate.standing)) ??
    halt(rules.changeRule(facts)) ??
    actOrHalt(untilMeasured(facts)) ??
    actOrHalt(untilFlowsPass(facts)) ??
    untilCommitted(facts) ??
    (review === "approved"
      ? null
      : halt(rules.reviewStop(facts)) ?? { kind: rules.needsPanel(facts) ? "panel" : "review" }) ??
    // A person is asked to look last, when the code has stopped changing.
    waitingAt("unattested") ??
    halt(flowsRule(facts)) ??
    (state.finishedAt === snapshot.head && !state.lease ? { kind: "ready" } : { kind: "finish" });
}

function stepIn(facts: Facts): Step {
  const { state } = facts;
  const isUnplanned = state.request !== null && !state.draft;
  const hasAnswer = state.openCall?.question && state.openCall.returned?.failure === null;
  const step = ((state.openCall && !hasAnswer) || state.openCommand ? { kind: "recover" } as const : null) ??
    gap.duringGapSync(facts) ??
    duringSync(facts) ??
    block(rules.checkoutRule(facts)) ??
    (facts.content !== state.content ? { kind: "adopt" } as const : null) ??
    // Set-up comes before the first paid call, and after the scope check once workers are changing lock files.
    (facts.needsSetup && !state.started ? { kind: "set-up" } as const : null) ??
    beforeAnyRule(facts) ??
    designStep(state) ??
    (isUnplanned ? { kind: "plan" } as const : null) ??
    gap.beforeTheDraft(facts) ??
    (state.draft?.written === false ? { kind: "write-draft" } as const : null) ??
    (state.evolution?.unwritten ? { kind: "write-spec" } as const : null) ??
    untilAgreed(facts) ??
    halt(rules.scopeRule(facts)) ??
    // A set-up that the work has broken waits for the correction that the user asked for.
    (facts.needsSetup && !(state.setUpAt === null && state.series.open.some(isUsers))
      ? { kind: "set-up" } as const
      : null);
  if (step) return step;
  const ordinary = work(facts);
  const next = actOrHalt(evolving(facts, ordinary)) ?? ordinary;
  const isAtRest = next.kind === "stop" || next.kind === "ready";
  return !isAtRest && needsRenewal(state.lease, facts.now) ? { kind: "lease" } : next;
}

/** The whole workflow: what a task needs next, from its facts alone. */
export function nextStep(facts: Facts | BareFacts): Step {
  const { state } = facts;
  if (state.ending) return { kind: "ended" };
  if (!facts.snapshot) {
    const message = whyMissing(state);
    return state.own ? { kind: "prepare" } : block({ code: "OAH_WORKTREE_MISSING", message }, rules.DISCARD)!;
  }
  const step = stepIn(facts);
  if (!PAID.has(step.kind)) return step;
  return block(budgetProblem(state, facts.settings), { name: "more", does: "allow as much again" }) ??
    (facts.now < retryAt(state) ? { kind: "wait" } : step);
}
