import { gatesResult, statusResult } from "../../app/status.ts";
import { observe } from "../../loop/facts.ts";
import { reviewLines, summaryData, summaryLines } from "../../loop/summary.ts";
import { openSession } from "../../platform/repository.ts";
import { knownCheckout } from "../../platform/site.ts";
import type { Handler } from "../result.ts";
import { namedTask, type TaskFlag, taskName } from "../tasks.ts";

export const status: Handler<TaskFlag> = async (terminal, flags, args) =>
  await statusResult(await openSession(terminal, { place: knownCheckout(terminal) }), taskName(flags, args));

export const gatesStatus: Handler<TaskFlag> = async (terminal, flags, args) =>
  await gatesResult(await namedTask(terminal, flags, args));

export const summary: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const facts = await observe(task);
  return facts.snapshot
    ? { data: { task: task.name, ...summaryData(facts) }, lines: summaryLines(facts) }
    : { data: { task: task.name, rounds: facts.state.series.rounds }, lines: reviewLines(facts.state) };
};
