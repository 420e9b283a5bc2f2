// The whole workflow, as one pure function. Each `??` chain is an order of priority.
import { approvalProblem } from "../gates/consent.ts";
import { awaitsRoom, describeGate, type GateStatus } from "../gates/status.ts";
import { needsRenewal } from "../leases/lease.ts";
import { oah } from "../platform/advice.ts";
import type { Refusal } from "../platform/errors.ts";
import { capped, linesOf, oneLine } from "../platform/text.ts";
import { sharpens } from "../task/attempts.ts";
import { budgetProblem, doubled, remaining } from "../task/budget.ts";
import type { TaskEvent } from "../task/events.ts";
import { revisionProblem } from "../task/intent.ts";
import { withRequest } from "../task/packet.ts";
import { isUsers } from "../task/review_state.ts";
import { whyMissing } from "../worktree/places.ts";
import { confirmation, lineChanges } from "./confirmation.ts";
import type { BareFacts, Facts } from "./facts.ts";
import { askModes, dueIn } from "./mode.ts";
import { retryAt } from "./outage.ts";
import {
  hollowGates,
  hollowStop,
  hopelessGates,
  mutantsDecide,
  mutationOf,
  probesOf,
  testsChangedStop,
} from "./proof.ts";
import { whileBaseIsRed } from "./red_base.ts";
import { reviewStop } from "./review_stops.ts";
import * as rules from "./rules.ts";
import { labelled } from "./screen.ts";
import { type Due, isStop, type Next, type Step } from "./step.ts";
import * as steps from "./steps.ts";
import {
  acceptPlan,
  amend,
  type Choice,
  DISCARD,
  recording,
  retry,
  REVISE,
  type Stop,
  stopAt,
  withRevise,
} from "./stop.ts";
import { afterFailure, afterOscillation, blockedStop } from "./stuck.ts";

const MAX_RESOLVE_ATTEMPTS = 2;

const stopIf = (refusal: Refusal | null, ...choices: Choice[]): Stop | null =>
  refusal && stopAt(refusal, ...choices);

const ABORT: Choice = {
  name: "abort",
  does: "end the rebase and keep the branch as it was",
  effect: async (task) => await (await import("../worktree/base.ts")).abortRebase(task),
};

/** The planner reads the work, which is not whole in the middle of a rebase. */
const ABORT_AND_REVISE: Choice = {
  ...REVISE,
  does: `end the rebase, and ${REVISE.does}`,
  effect: async (...given) => {
    await ABORT.effect(...given);
    await REVISE.effect(...given);
  },
};

function duringSync({ state, rebase }: Facts): Due {
  if (!state.syncing) return null;
  if (!rebase) return steps.SETTLE_REBASE;
  if (rebase.unresolved.length === 0) return steps.CONTINUE_REBASE;
  const { blocked } = state.conversation;
  return state.syncing.attempts < MAX_RESOLVE_ATTEMPTS && !blocked ? steps.RESOLVE : stopAt(
    {
      code: "OAH_SYNC_CONFLICT",
      message: `The correction left conflicts in ${state.worktree}:`,
      details: [
        ...capped(rebase.unresolved),
        ...blocked ? [`${blocked.by} says:`, ...linesOf(blocked.text)] : [],
      ],
      next: oah`resume ${state.name}`.after('Resolve them there and "git add" them, then:'),
    },
    retry("have the worker try again"),
    ABORT,
    ABORT_AND_REVISE,
  );
}

/** Shows the one screen. `--yes` answers it, but only for what was drafted before any worker ran. */
function confirm(facts: Facts, why: Refusal & Pick<Stop, "gate" | "news">, others: Choice[]): Due {
  const { state } = facts;
  const shown = confirmation(facts, facts.packet.value!, rules.gatesOf(facts));
  const modes = askModes(facts, (mode) => mode.confirm?.(facts, shown));
  const changed = labelled("Changed", why.details ?? []);
  if (modes) return { ...modes, details: [...modes.details ?? [], ...changed] };
  if (state.trusted && !state.started && !state.conversation.revision) return steps.acceptShown(shown);
  const yes = acceptPlan("accept this, and let these checks run");
  // What a worker rewrote is more likely to need undoing than accepting.
  const isRewritten = state.touched.length > 0;
  return {
    ...why,
    details: [...shown, ...changed],
    next: undefined,
    choices: isRewritten ? [...others, yes] : [yes, ...others],
    isPlan: !isRewritten && others.every((choice) => choice === DISCARD),
  };
}

const TAKE_BACK: Choice = {
  name: "undo",
  does: "take back the words that led to this, and keep the accepted plan",
  async effect(task) {
    const { restorePaperwork } = await import("./undo.ts");
    task.record({ type: "revision-dropped" });
    restorePaperwork(task);
  },
};

function untilAgreed(facts: Facts): Due {
  const { state, packet, ledger, baseProblem } = facts;
  const undo = state.accepted
    ? [rules.undoPaperwork("put the packet and the gates back as you agreed to them")]
    : [];
  const onBase = oah`sync ${state.name}`.after(`Correct that on ${state.target.branch}, then:`);
  const broken = stopIf(packet.problem ?? revisionProblem(state, packet.value), ...undo) ??
    stopIf(baseProblem && { ...baseProblem, next: onBase }) ??
    stopIf(rules.ledgerShapeRule(facts), ...undo);
  if (broken) return broken;
  const unagreed = rules.intentRule(facts) ?? approvalProblem(state, ledger.value!);
  if (!unagreed) return null;
  const { revision } = state.conversation;
  if (revision?.packet === packet.value!.text && revision.ledger === ledger.value!.text) {
    const news = revision.changes.length > 0 ? revision.changes : ["nothing"];
    const why = {
      code: "OAH_PLAN_REVISED",
      message: "The planner has revised the plan.",
      details: news,
      news,
    } as const;
    return confirm(facts, why, state.accepted && state.ledger ? [TAKE_BACK] : [DISCARD]);
  }
  const isHandedOver = state.inheritedFrom !== undefined && !state.ledger;
  const message = unagreed.code !== "OAH_GATES_UNAPPROVED"
    ? unagreed.message
    : isHandedOver
    ? `This task comes from ${state.inheritedFrom}. Its checks run here only once you approve them.`
    : "The checks are not the ones that you last approved.";
  const edits = state.accepted
    ? lineChanges(withRequest(state.accepted.packet, packet.value!.said), packet.value!.text)
    : [];
  return confirm(
    facts,
    { ...unagreed, message, details: edits },
    state.started && state.accepted && !isHandedOver ? undo : [DISCARD],
  );
}

function whileGatesAreGreen(facts: Facts): Due {
  const green = hopelessGates(facts);
  if (!green[0]) return null;
  if (rules.mayReplan(facts)) return steps.replanFor(green);
  const refs = green.map(({ gate }) => gate.ref);
  const keep = recording(() => ({ type: "green-seen", gates: green.map(({ gate }) => gate.digest) }));
  return {
    code: "OAH_GATES_ALREADY_GREEN",
    message: `Already green on the base, and so no proof of the change: ${refs.join(", ")}.`,
    details: green.flatMap(({ gate }) => describeGate(gate)),
    gate: refs[0],
    choices: [
      amend(green[0]),
      { name: "yes", does: "behaviour is only to be kept, which the summary will say", effect: keep },
      DISCARD,
    ],
  };
}

function beforeTheWork(facts: Facts): Due {
  const isRecorded = JSON.stringify(rules.ownOutcomes(facts)) === JSON.stringify(facts.state.onBase);
  if (!isRecorded || rules.gatesOf(facts).some(awaitsRoom)) return steps.BASELINE;
  return whileBaseIsRed(facts) ?? dueIn("baseline", facts) ?? whileGatesAreGreen(facts);
}

/** For gates that have had their run. */
function untilGatesPass(facts: Facts, gates: GateStatus[]): Due {
  const inState = (...states: GateStatus["state"][]) => gates.filter(({ state }) => states.includes(state));
  const [stuck] = inState("timeout", "unrunnable");
  if (stuck) return rules.gateStop(facts, stuck);
  const failed = inState("failed");
  if (failed.length === 0) return null;
  const { unplanned } = facts.state.conversation;
  // A repair would undo what the user has asked for, to please a check that knows nothing of it.
  if (unplanned && failed.some(({ gate }) => !unplanned.excused.includes(gate.digest))) {
    return steps.RECONSIDER;
  }
  const way = afterFailure(facts, failed);
  return "code" in way ? way : steps.repairOf(failed, way.approach);
}

function untilOwnGatesPass(facts: Facts): Due {
  const own = rules.gatesOf(facts).filter(({ gate }) => !gate.standing);
  const unrun = own.filter(({ state }) => state === "unrun");
  // What failed in the clean room goes to one correction, with the standing gates.
  return unrun.length > 0
    ? steps.checkOf(unrun)
    : untilGatesPass(facts, own.filter(({ isClean }) => !isClean));
}

function whileHollow(facts: Facts): Due {
  const stop = hollowStop(facts);
  const canHelp = hollowGates(facts).some(({ run }) => run?.verdict !== "unrunnable");
  return stop && canHelp && !facts.state.proof.isSharpened ? steps.SHARPEN_TESTS : stop;
}

function untilProven(facts: Facts): Due {
  const gates = rules.gatesOf(facts);
  if (gates.some(awaitsRoom)) return steps.PROVE;
  return untilGatesPass(facts, gates) ?? (probesOf(facts) ? whileHollow(facts) : steps.PROVE);
}

/** The review starts with the clean room, and neither waits for the other. */
function withTheReview(facts: Facts): Due {
  const { state, modes } = facts;
  if (hasAnswer(state) && state.openCall!.purpose.kind === "review" && rules.reviewOf(facts) === "due") {
    return rules.needsPanel(facts) ? null : steps.REVIEW;
  }
  // These modes have more to say on a commit before it is worth a review.
  if (modes.some(({ next, insteadOf }) => next?.verify ?? insteadOf)) return null;
  if (untilProven(facts) !== steps.PROVE || rules.needsPanel(facts) || reviewStop(facts)) return null;
  // Where only the clean room found fault, it is asked first. Else each try to please it would cost a review.
  const hasFailed = sharpens(state.lastCall) ||
    Object.values(state.attempts.repairs).some(({ isClean }) => isClean);
  if (hasFailed && state.reviews.rounds.at(-1)?.outcome === "converged") return null;
  const review = rules.reviewOf(facts);
  return review === "unmended" ? steps.REPRODUCE : review === "due" ? steps.REVIEW_AND_PROVE : null;
}

/** What the review and the clean room found in one commit goes to one correction. */
function correction(facts: Facts): Due {
  const { state: { reviews, conversation }, content } = facts;
  const isOneRound = reviews.rounds.at(-1)?.content === content && !reviews.open.some(isUsers) &&
    !conversation.unplanned;
  if (!isOneRound) return steps.correctionOf();
  if (untilProven(facts) === steps.PROVE) return steps.PROVE;
  const failed = rules.gatesOf(facts).filter(({ state }) => state === "failed");
  if (failed.length === 0) {
    return steps.correctionOf({ isHollow: whileHollow(facts) === steps.SHARPEN_TESTS });
  }
  const way = afterFailure(facts, failed);
  return "code" in way ? way : steps.correctionOf({ failed, ...way });
}

/** They come after the review, when the code has stopped changing. As mere advice they do not reopen a finished task. */
function untilMutated(facts: Facts): Due {
  const isWanted = facts.state.finishedAt !== facts.snapshot.head || mutantsDecide(facts);
  return isWanted && !mutationOf(facts) ? steps.MUTATE : null;
}

function untilCommitted(facts: Facts): Due {
  const { state, content } = facts;
  if (!rules.needsCommit(facts)) return null;
  const failure = state.commitFailure;
  if (failure?.content !== content) return steps.COMMIT;
  return failure.fix ? steps.SATISFY_HOOKS : stopAt(
    {
      code: "OAH_COMMIT_FAILED",
      message: `git did not make the commit in ${state.worktree}:`,
      details: failure.output.slice(-12),
    },
    retry("try again, once you have seen to the cause"),
    {
      name: "fix",
      does: "have the worker correct what a hook complains of",
      effect: recording(() => ({ type: "commit-guided", subject: null })),
    },
    {
      name: "subject",
      does: "commit under another subject line",
      needs: "the subject",
      effect: recording((text) => ({ type: "commit-guided", subject: oneLine(text) })),
    },
  );
}

const revisable = (due: Due): Due => isStop(due) ? withRevise(due) : due;

/** It came just before a crash, and is paid for. */
const hasAnswer = ({ openCall }: Facts["state"]): boolean =>
  Boolean(openCall?.question) && openCall!.returned?.failure === null;

function untilPlanned(facts: Facts): Due {
  const { state, needsSetup } = facts;
  const due = dueIn("unsettled", facts) ?? dueIn("plan", facts) ??
    (state.request !== null && !state.draft ? steps.PLAN : null);
  // Set-up goes on beside the ordinary planner. Once workers are changing lock files, it comes after the scope check.
  return needsSetup && !state.started && !state.settingUp && due !== steps.PLAN ? steps.SET_UP : due;
}

/** All that comes before there is a plan in the files. */
function beforeAll(facts: Facts): Due {
  const { state } = facts;
  return ((state.openCall && !hasAnswer(state)) || state.openCommand ? steps.RECOVER : null) ??
    dueIn("sync", facts) ??
    duringSync(facts) ??
    stopIf(rules.checkoutRule(facts)) ??
    (facts.content !== state.content ? steps.ADOPT : null) ??
    untilPlanned(facts) ??
    dueIn("draft", facts) ??
    (state.draft?.written === false ? steps.WRITE_DRAFT : null) ??
    (state.conversation.isRevisionDue ? steps.REVISE_PLAN : null);
}

function beforeEachStep(facts: Facts): Due {
  const { state, needsSetup } = facts;
  // A set-up that the work has broken waits for the correction that the user asked for.
  const awaitsFix = state.setUpAt === null && state.reviews.open.some(isUsers);
  return untilAgreed(facts) ??
    rules.scopeRule(facts) ??
    (needsSetup && !awaitsFix ? steps.SET_UP : null);
}

/** Null once the task is ready. */
function work(facts: Facts): Due {
  const { state, snapshot } = facts;
  const gates = rules.gatesOf(facts);
  const waitingAt = (wanted: GateStatus["state"]) => {
    const status = gates.find(({ state }) => state === wanted);
    return status ? rules.gateStop(facts, status) : null;
  };
  const review = rules.reviewOf(facts);
  const circling = afterOscillation(facts);
  return blockedStop(facts) ??
    waitingAt("abandoned") ??
    (state.started ? null : beforeTheWork(facts)) ??
    dueIn("build", facts) ??
    (state.implemented ? null : steps.BUILD) ??
    (circling === "third-way" ? steps.THIRD_WAY : circling) ??
    (review === "untried" ? steps.REPRODUCE : null) ??
    (review === "undecided" ? reviewStop(facts) : null) ??
    (review === "open" ? correction(facts) : null) ??
    (rules.changeRule(facts) ? null : rules.feedbackRule(facts)) ??
    untilOwnGatesPass(facts) ??
    rules.changeRule(facts) ??
    untilCommitted(facts) ??
    withTheReview(facts) ??
    untilProven(facts) ??
    dueIn("verify", facts) ??
    (review === "approved" ? null : reviewStop(facts) ??
      (review === "unmended" ? steps.REPRODUCE : rules.needsPanel(facts) ? steps.PANEL : steps.REVIEW)) ??
    untilMutated(facts) ??
    // A person is asked last, when the code has stopped changing.
    testsChangedStop(facts) ??
    waitingAt("unattested") ??
    dueIn("finish", facts) ??
    (state.finishedAt === snapshot.head && !state.lease ? null : steps.FINISH);
}

const asNext = (due: Due): Next =>
  !due
    ? { kind: "ready" }
    : isStop(due)
    ? { kind: "stop", stop: due }
    : { kind: "work", steps: [due].flat() };

function workUnderLease(facts: Facts): Due {
  const ordinary = work(facts);
  const due = askModes(facts, (mode) => mode.insteadOf?.(facts, asNext(ordinary))) ?? ordinary;
  return due && !isStop(due) && needsRenewal(facts.state.lease, facts.now) ? steps.LEASE : due;
}

/** Holds back the paid steps that the budget or an outage leaves no room for. Free ones go on meanwhile. */
function affordable({ state, settings, now }: Facts, all: Step[]): Due {
  const free = all.filter(({ isPaid }) => !isPaid);
  const paid = all.filter(({ isPaid }) => isPaid);
  const raise = (): TaskEvent => ({ type: "budgeted", limits: doubled(state, settings) });
  const spent = stopIf(budgetProblem(state, settings), {
    name: "more",
    does: "allow as much again",
    effect: recording(raise),
  });
  const revise: Choice = {
    ...REVISE,
    does: `allow as much again, and ${REVISE.does}`,
    effect: (task, { text }) => task.record(raise(), { type: "revision-asked", text }),
  };
  const hindrance = (spent && state.draft ? withRevise(spent, revise) : spent) ??
    (now < retryAt(state) ? steps.WAIT : null);
  if (hindrance) {
    const left = [...free, ...paid.flatMap(({ freePart }) => freePart ?? [])];
    return left.length > 0 ? left : hindrance;
  }
  // Lanes share the money that is left, but a call of the task itself may take all of it.
  const own = paid.find(({ lane }) => !lane);
  return [...own ? [own] : paid.slice(0, Math.ceil(remaining(state, settings).calls)), ...free];
}

/** What a task needs next, from its facts alone. Several steps run side by side. */
export function nextStep(facts: Facts | BareFacts): Next {
  const { state } = facts;
  if (state.ending) return { kind: "ended" };
  if (!facts.snapshot) {
    return asNext(
      state.own
        ? steps.PREPARE
        : stopAt({ code: "OAH_WORKTREE_MISSING", message: whyMissing(state) }, DISCARD),
    );
  }
  const next = asNext(beforeAll(facts) ?? revisable(beforeEachStep(facts) ?? workUnderLease(facts)));
  return next.kind === "work" ? asNext(affordable(facts, next.steps)) : next;
}
