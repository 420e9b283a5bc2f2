// Holds a receipt against what is committed. It counts only where it speaks of this very intent and these very gates.
import type { Gate } from "../gates/ledger.ts";
import { shortSha } from "../platform/text.ts";
import type { Receipt, ReceiptGate } from "./receipt.ts";

/** The round that judged exactly the receipt's commit, base and intent. */
function verdictIn({ rounds, base, head, intent }: Receipt): Receipt["rounds"][number] | null {
  const last = rounds.at(-1);
  return last?.head === head && last.base === base && last.intent === intent?.digest ? last : null;
}

/** Why the receipt shows no approval of its commit, or null. */
export function reviewProblem(receipt: Receipt): string | null {
  const verdict = verdictIn(receipt);
  const open = receipt.findings.filter(({ fate }) => fate === "open").map(({ id, title }) =>
    `${id} ${title}`
  );
  if (open.length > 0) return `Findings still wait for a correction: ${open.slice(0, 5).join("; ")}.`;
  return verdict?.outcome === "converged" && receipt.reviewers.length > 0
    ? null
    : `${shortSha(receipt.head)} has no review that approves it.`;
}

/**
 * The one that speaks for a commit, of several people's: the last with a verdict on it, so that a later
 * objection outweighs an approval, and work that has only just been taken over does not.
 */
export function decidingReceipt(receipts: Receipt[]): Receipt | null {
  const judged = receipts.filter((each) => verdictIn(each));
  const last = judged.at(-1);
  if (!last || reviewProblem(last)) return last ?? receipts.at(-1) ?? null;
  return judged.findLast((each) => each.finished && !reviewProblem(each)) ?? last;
}

/** What a receipt says of a gate as it is defined now. Only a check meets a check, and only a person a manual gate. */
export function statedOf(gate: Gate, stated: ReceiptGate[]): ReceiptGate | null {
  const fitting = gate.abandoned !== null ? null : gate.check ? "met" : "attested";
  return stated.findLast(({ digest, state }) =>
    digest === gate.digest && (state === "waived" || state === fitting)
  ) ?? null;
}
