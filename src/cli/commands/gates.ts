import { chooseTask } from "../../app/choose_task.ts";
import { runGates, settleGate } from "../../app/gates.ts";
import { keepTests } from "../../app/keep_tests.ts";
import { lintLedger, newLedger } from "../../app/packets.ts";
import { openSession } from "../../platform/repository.ts";
import { count } from "../../platform/text.ts";
import type { Handler, Result, Terminal } from "../terminal/result.ts";
import { namedTask, splitName, type TaskFlag } from "../terminal/tasks.ts";

export const check: Handler<TaskFlag & { approve?: boolean; rerun?: boolean; timeout?: number }> = async (
  terminal,
  flags,
  args,
) => await runGates(await namedTask(terminal, flags, args), { ...flags, timeoutSeconds: flags.timeout });

async function settle(
  terminal: Terminal,
  flags: TaskFlag & { words?: string },
  args: string[],
  verb: "attest" | "waive",
): Promise<Result> {
  const session = await openSession(terminal);
  const [name, id, words = flags.words] = splitName(session, flags, args, flags.words === undefined ? 2 : 1);
  return await settleGate(await chooseTask(terminal.user, session, name), verb, id, words);
}

export const attest: Handler<TaskFlag & { evidence?: string }> = (terminal, flags, args) =>
  settle(terminal, { ...flags, words: flags.evidence }, args, "attest");

export const waive: Handler<TaskFlag & { reason?: string }> = (terminal, flags, args) =>
  settle(terminal, { ...flags, words: flags.reason }, args, "waive");

export const keep: Handler<TaskFlag> = async (terminal, flags, args) =>
  await keepTests(await namedTask(terminal, flags, args));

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
