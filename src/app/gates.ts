// Running, attesting and waiving gates by hand.
import { attestGate, waiveGate } from "../gates/consent.ts";
import type { CheckOptions } from "../gates/run.ts";
import { findGate } from "../gates/status.ts";
import { observeWork } from "../loop/facts.ts";
import { probesOf, proofSummary } from "../loop/proof.ts";
import { gatesOf } from "../loop/rules.ts";
import { screen } from "../loop/screen.ts";
import { gateData, gateLines, proofSections } from "../loop/summary.ts";
import { oah } from "../platform/advice.ts";
import { insist, refuse } from "../platform/errors.ts";
import type { Result } from "../platform/result.ts";
import type { Task } from "../task/task.ts";
import { singleStep } from "./drive.ts";
import { checkStep, checkVerdict } from "./single_steps.ts";

export const runGates = (plain: Task, options: CheckOptions & { approve?: boolean }): Promise<Result> =>
  singleStep(plain, async (task) => {
    const facts = await checkStep(task, options);
    return {
      data: { gates: gateData(facts, gatesOf(facts)), proof: proofSummary(facts) },
      lines: [...gateLines(facts), ...probesOf(facts) ? ["", ...screen(proofSections(facts))] : []],
      refusal: checkVerdict(facts),
    };
  });

const SETTLING = {
  attest: { needs: "what you saw", record: attestGate, done: "attested for these files" },
  waive: { needs: "why", record: waiveGate, done: "waived for this task" },
};

export const settleGate = (
  plain: Task,
  verb: keyof typeof SETTLING,
  id?: string,
  words?: string,
): Promise<Result> =>
  singleStep(plain, async (task) => {
    const { needs, record, done } = SETTLING[verb];
    if (!id || !words?.trim()) {
      refuse("OAH_USAGE", `To ${verb} a gate, name it and say ${needs}.`, {
        next: oah`gates ${verb} ${task.name} ${id ?? "G1"}`.with({ blank: needs }),
      });
    }
    const facts = await observeWork(task);
    insist(facts.ledger.problem);
    const status = findGate(gatesOf(facts), id);
    record(task, status, words.trim());
    return { data: { gate: status.gate.ref }, lines: [`${status.gate.ref} is ${done}.`] };
  });
