import { shortened } from "../platform/section.ts";
import type { CallStart, Purpose, TaskEvent } from "./events.ts";
import { SHARPEN } from "./proof_state.ts";

const REMEMBERED = 50;

/** Corrections made for one gate since it last passed. */
interface Repairs {
  count: number;
  /** The failure that the last correction was given, and how many in a row were given that same one. */
  signature: string;
  same: number;
  rethought: boolean;
  /** It last failed in the clean room. */
  isClean?: boolean;
  /** Its check could not start. */
  wasUnstarted?: boolean;
}

/** What has been tried since the user last stepped in: the record from which a run is found to be stuck. */
export interface Attempts {
  repairs: Record<string, Repairs>;
  /** The most gates that were met at once, and the repairs since then. */
  mostMet: number;
  fruitless: number;
  /** The contents that were sent to a correction. */
  rejected: string[];
  /** A correction brought back this content, which an earlier one had replaced. */
  returnedTo: string | null;
  thirdWayUsed: boolean;
  /** The next correction does what the user said, which may well be to go back. */
  steered: boolean;
  tried: string[];
}

export function noAttempts(): Attempts {
  return {
    repairs: {},
    mostMet: 0,
    fruitless: 0,
    rejected: [],
    returnedTo: null,
    thirdWayUsed: false,
    steered: false,
    tried: [],
  };
}

/** What a call was to do for the gates and the probes, perhaps beside correcting findings. */
export const proofPurpose = (purpose: Purpose): Purpose =>
  (purpose.kind === "fix" && purpose.also) || purpose;

export function sharpens(call: CallStart | null): boolean {
  const purpose = call && proofPurpose(call.purpose);
  return purpose?.kind === "free" && purpose.step === SHARPEN;
}

function noteCorrection(
  attempts: Attempts,
  { purpose: whole, approach, label, content }: CallStart,
  reply: string,
): void {
  if (whole.kind !== "repair" && whole.kind !== "fix" && whole.kind !== "third-way") return;
  const purpose = proofPurpose(whole);
  attempts.tried = [...attempts.tried.slice(-7), `${label}: ${shortened(reply, 200) || "(no reply)"}`];
  attempts.thirdWayUsed ||= purpose.kind === "third-way";
  if (!attempts.steered) attempts.rejected = [...attempts.rejected.slice(-REMEMBERED), content];
  attempts.steered = false;
  if (purpose.kind !== "repair") return;
  attempts.fruitless = purpose.met > attempts.mostMet ? 1 : attempts.fruitless + 1;
  attempts.mostMet = Math.max(attempts.mostMet, purpose.met);
  for (const [gate, signature] of Object.entries(purpose.failures)) {
    const before = attempts.repairs[gate];
    attempts.repairs[gate] = {
      count: (before?.count ?? 0) + 1,
      signature,
      isClean: purpose.isClean,
      wasUnstarted: purpose.unstarted?.includes(gate),
      same: before?.signature === signature ? before.same + 1 : 1,
      rethought: approach === "rethink" || (before?.rethought ?? false),
    };
  }
}

/** `call` is the call that the event ends, or that has just ended. */
export function updateAttempts(attempts: Attempts, event: TaskEvent, call: CallStart | null): void {
  if (event.type === "call-finished" && call && !event.end.failure) {
    noteCorrection(attempts, call, event.end.reply);
  } else if (event.type === "edited") {
    if (event.content !== call?.content && attempts.rejected.includes(event.content)) {
      attempts.returnedTo = event.content;
    }
  } else if (event.type === "gate-ran") {
    // A pass in the worker's own folder may be followed by the same failure in the clean room.
    const isSettled = event.isClean || !attempts.repairs[event.gate]?.isClean;
    if (event.outcome === "passed" && isSettled) delete attempts.repairs[event.gate];
  } else if (event.type === "probed") Object.assign(attempts, { mostMet: 0, fruitless: 0 });
  else if (["feedback", "objected", "decided", "revision-asked"].includes(event.type)) {
    Object.assign(attempts, noAttempts(), { steered: true });
  } else if (["retried", "adopted", "based", "waived", "ledger-approved"].includes(event.type)) {
    Object.assign(attempts, noAttempts());
  }
}
