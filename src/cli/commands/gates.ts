import { singleStep } from "../../app/drive.ts";
import { lintLedger, newLedger } from "../../app/packets.ts";
import { checkStep, checkVerdict } from "../../app/single_steps.ts";
import { gatesResult } from "../../app/status.ts";
import { attestGate, waiveGate } from "../../gates/consent.ts";
import { findGate, type GateStatus } from "../../gates/status.ts";
import { observeWork } from "../../loop/facts.ts";
import { gatesOf } from "../../loop/rules.ts";
import { gateData, gateLines } from "../../loop/summary.ts";
import { insist, refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { shellWord } from "../../platform/shell_words.ts";
import { count } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import type { Handler, Result, Terminal } from "../terminal/result.ts";
import { namedTask, splitTask, type TaskFlag } from "../terminal/tasks.ts";

export const check: Handler<TaskFlag & { approve?: boolean; rerun?: boolean; timeout?: number }> = async (
  terminal,
  flags,
  args,
) => {
  const task = await namedTask(terminal, flags, args);
  return await singleStep(task, async (task) => {
    const facts = await checkStep(task, { ...flags, timeoutSeconds: flags.timeout });
    return {
      data: { gates: gateData(facts, gatesOf(facts)) },
      lines: gateLines(facts),
      refusal: checkVerdict(facts),
    };
  });
};

async function settle(
  terminal: Terminal,
  flags: TaskFlag & { words?: string },
  args: string[],
  verb: "attest" | "waive",
  record: (task: Task, gate: GateStatus, words: string) => void,
): Promise<Result> {
  const [task, id, words = flags.words] = splitTask(
    await openSession(terminal),
    flags,
    args,
    flags.words === undefined ? 2 : 1,
  );
  return await singleStep(task, async (task) => {
    if (!id || !words?.trim()) {
      const needs = verb === "attest" ? "what you saw" : "why";
      refuse("OAH_USAGE", `To ${verb} a gate, name it and say ${needs}.`, {
        next: `oah gates ${verb} ${task.name} ${shellWord(id ?? "G1")} "${needs}"`,
      });
    }
    const facts = await observeWork(task);
    insist(facts.ledger.problem);
    const status = findGate(gatesOf(facts), id);
    record(task, status, words.trim());
    return {
      data: { gate: status.gate.ref },
      lines: [
        `${status.gate.ref} is ${verb === "attest" ? "attested for these files" : "waived for this task"}.`,
      ],
    };
  });
}

export const attest: Handler<TaskFlag & { evidence?: string }> = (terminal, flags, args) =>
  settle(terminal, { ...flags, words: flags.evidence }, args, "attest", attestGate);

export const waive: Handler<TaskFlag & { reason?: string }> = (terminal, flags, args) =>
  settle(terminal, { ...flags, words: flags.reason }, args, "waive", waiveGate);

export const status: Handler<TaskFlag> = async (terminal, flags, args) =>
  await gatesResult(await namedTask(terminal, flags, args));

export const create: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const file = await newLedger(task);
  return {
    data: { task: task.name, file },
    lines: [`Wrote ${file}`],
    next: `Give each gate its CHECK, then: oah gates lint ${task.name}`,
  };
};

export const lint: Handler<TaskFlag & { strict?: boolean }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const { gates, warnings } = await lintLedger(task);
  const summary = `${count(gates, "gate")}, ${count(warnings.length, "warning")}.`;
  return {
    data: { task: task.name, gates, warnings },
    lines: [...warnings, summary],
    refusal: flags.strict && warnings.length > 0 ? { code: "OAH_GATES_WEAK", message: summary } : null,
  };
};
