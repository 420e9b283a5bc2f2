import type { GateStatus } from "../gates/status.ts";
import type { Approach } from "../task/events.ts";
import type { Facts } from "./facts.ts";
import { evidenceLines, gatesOf, gateStop } from "./rules.ts";
import { askForFix, retry, type Stop, stopAt } from "./stop.ts";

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
