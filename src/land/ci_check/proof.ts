// What a receipt says is shown of each condition, and whether that holds when it is tried again.
import type { Gate } from "../../gates/ledger.ts";
import { oah } from "../../platform/advice.ts";
import { Git } from "../../platform/git.ts";
import { among } from "../../platform/text.ts";
import type { Claim, Rerun } from "../../proof/for_ci.ts";
import { conditionLines, conditionProofs, type GateProof, tallyOf, testLines } from "../../proof/verdict.ts";
import type { CommitSubject } from "../../receipts/subject.ts";
import type { ConditionProof } from "../../task/proof_state.ts";
import { failed, type Line, passed } from "../line.ts";

/** The gates on which the receipt rests a claim of proof. */
function claimedGates({ receipt, tasks: [task] }: CommitSubject): Gate[] {
  const isProven = among(
    receipt?.proof?.conditions.flatMap(({ id, shown }) => shown === "proven" ? id : []) ?? [],
  );
  return (task?.paperwork.value?.gates ?? []).filter(({ check, covers }) => check && covers.some(isProven));
}

export async function claimOf(git: Git, subject: CommitSubject): Promise<Claim | null> {
  const { receipt, fork, head } = subject;
  const gates = claimedGates(subject);
  if (!receipt?.proof || gates.length === 0) return null;
  const { from, fix } = receipt.proof;
  const isInRange = await git.contains(head, from) && await git.contains(from, fork);
  return { gates, from: isInRange ? from : fork, fix, scope: receipt.intent?.scope ?? [] };
}

export function proofOf(
  subject: CommitSubject,
  rerun: Rerun | null,
): { conditions: ConditionProof[]; lines: Line[] } {
  const stated = subject.receipt?.proof;
  if (!stated) return { conditions: [], lines: [] };
  const gates = claimedGates(subject).flatMap((gate): GateProof[] => {
    const run = rerun?.runs.find((each) => each.gate === gate.digest);
    return run ? [{ gate, run, state: "met", mustFail: true, said: "" }] : [];
  });
  const texts = new Map(
    subject.tasks[0]?.paperwork.value?.packet.conditions.map(({ id, text }) => [id, text]),
  );
  const conditions = stated.conditions.map((each) => ({ ...each, text: texts.get(each.id) ?? "" })).map((
    each,
  ) =>
    each.shown === "proven" && gates.length > 0 ? conditionProofs([each], gates, rerun!.mutants)[0]! : each
  );
  const hollow = conditions.filter(({ shown }, at) =>
    shown === "not shown" && stated.conditions[at]!.shown === "proven"
  );
  const warnings = testLines(stated).map((text) => ({ text }));
  const line = hollow.length > 0
    ? failed("proof", {
      code: "OAH_PROOF_HOLLOW",
      message: `The receipt says proven, but here no check notices the change: ${
        hollow.map(({ id }) => id).join(", ")
      }.`,
      details: conditionLines(hollow),
      next: oah`fix ${subject.receipt!.task} "what the test must show"`,
    })
    : passed("proof", `${tallyOf(conditions)}, ${gates.length > 0 ? "tried here" : "as the receipt states"}`);
  return { conditions, lines: [{ ...line, warnings }] };
}
