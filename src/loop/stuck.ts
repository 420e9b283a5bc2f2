import { cannotStart } from "../gates/commands.ts";
import type { GateStatus } from "../gates/status.ts";
import { linesOf } from "../platform/text.ts";
import { proofPurpose } from "../task/attempts.ts";
import type { Approach } from "../task/events.ts";
import { findingsById, isUsers } from "../task/review_state.ts";
import type { Facts } from "./facts.ts";
import { dismiss, findingLines } from "./review_stops.ts";
import { evidenceLines, gatesOf, gateStop, waysRound } from "./rules.ts";
import { askForFix, DISCARD, retry, REVISE, type Stop, stopAt } from "./stop.ts";

const MAX_GATE_FAILURES = 3;
const MAX_FRUITLESS_REPAIRS = 4;
export const STEER = askForFix("tell the worker what to try", "what to try");

export const metCount = (facts: Facts): number =>
  gatesOf(facts).filter(({ state }) => state === "met").length;

function withAttempts({ state }: Facts, stop: Stop): Stop {
  const tried = state.attempts.tried.map((line) => `    ${line}`);
  return { ...stop, details: [...stop.details ?? [], ...(tried.length > 0 ? ["Tried:", ...tried] : [])] };
}

/** How to go on with gates that fail: correct as usual, think again once, or stop. */
export function afterFailure(facts: Facts, failed: GateStatus[]): { approach: Approach | null } | Stop {
  const { repairs, fruitless, mostMet } = facts.state.attempts;
  const unstarted = failed.find(({ gate, evidence }) =>
    cannotStart(gate, evidence) && repairs[gate.digest]?.wasUnstarted
  );
  if (unstarted) {
    const { gate, evidence } = unstarted;
    const stop = gateStop(facts, unstarted);
    const message = `${gate.ref} cannot start (${evidence!.why}), and a repair did not change that.`;
    return withAttempts(facts, { ...stop, message, choices: [REVISE, STEER, ...stop.choices] });
  }
  const stubborn = failed.filter(({ gate }) => (repairs[gate.digest]?.count ?? 0) + 1 >= MAX_GATE_FAILURES);
  const isSpinning = ({ gate, evidence }: GateStatus) => {
    const { signature, same, rethought } = repairs[gate.digest]!;
    return !rethought && signature === evidence?.signature && same + 1 >= MAX_GATE_FAILURES;
  };
  const lost = stubborn.find((status) => !isSpinning(status));
  if (lost) {
    const stop = gateStop(facts, lost);
    return withAttempts(facts, { ...stop, choices: [STEER, ...stop.choices] });
  }
  if (stubborn.length > 0) return { approach: "rethink" };
  if (fruitless < MAX_FRUITLESS_REPAIRS || metCount(facts) > mostMet) return { approach: null };
  const message = `${fruitless} corrections in a row have not got more gates met.`;
  return withAttempts(
    facts,
    stopAt(
      { code: "OAH_STUCK_STAGNANT", message, details: failed.flatMap(evidenceLines) },
      STEER,
      retry("let the corrections go on"),
    ),
  );
}

/** Work that has come back to a rejected state is not put to the gates or a reviewer again, in hope of luck. */
export function afterOscillation(facts: Facts): "third-way" | Stop | null {
  const { returnedTo, thirdWayUsed } = facts.state.attempts;
  if (facts.content !== returnedTo) return null;
  if (!thirdWayUsed) return "third-way";
  const message = "The corrections undo each other: the files are back in a state that was already rejected.";
  return withAttempts(
    facts,
    stopAt({ code: "OAH_STUCK_OSCILLATING", message }, STEER, retry("check and review this state again")),
  );
}

const BLOCKED = {
  said: "says that it cannot go on:",
  idle: "has changed nothing in two calls. It last said:",
  undid: "undid the change that you asked for, so oah took that back. It said:",
};

/** No further call is paid for until the user has read what the worker says. */
export function blockedStop(facts: Facts): Stop | null {
  const { conversation: { blocked }, lastCall } = facts.state;
  if (!blocked) return null;
  const purpose = lastCall!.purpose;
  const forGates = proofPurpose(purpose);
  const failing = gatesOf(facts).find(({ gate }) =>
    forGates.kind === "repair"
      ? gate.digest in forGates.failures
      : blocked.text.split(/[^\w:]+|:(?!\w)/).includes(gate.ref)
  );
  const findings = purpose.kind === "fix"
    ? purpose.findings.filter((id) => facts.state.reviews.open.includes(id))
    : [];
  const disputed = findings.filter((id) => !isUsers(id));
  return {
    code: "OAH_WORKER_BLOCKED",
    message: `The worker at ${blocked.by} ${BLOCKED[blocked.how]}`,
    details: [
      ...linesOf(blocked.text || "(nothing)"),
      ...failing ? ["", ...evidenceLines(failing)] : [],
      ...findings.length > 0
        ? [
          "",
          ...findingLines(
            findingsById(facts.state.reviews, findings).map((each) => ({ ...each, history: [] })),
          ),
        ]
        : [],
    ],
    news: linesOf(blocked.text),
    gate: failing?.gate.ref,
    // One engine contradicts another, and no plan settles that.
    hasNoDefault: disputed.length > 0,
    choices: [
      ...disputed.length > 0 ? [dismiss(disputed)] : [],
      REVISE,
      askForFix("keep the plan, and tell the worker what to do", "what to do"),
      ...failing ? waysRound(facts, failing) : [],
      retry("try again, once you have seen to the cause"),
      DISCARD,
    ],
  };
}
