import { entryLine, journal } from "../../app/journal.ts";
import { labelled } from "../../loop/screen.ts";
import { count, duration, unique } from "../../platform/text.ts";
import { callsIn, costOf, tokensOf } from "../../report/cost.ts";
import { spansOf, type TimelineSpan, timeOf } from "../../report/spans.ts";
import type { TaskEvent } from "../../task/events.ts";
import { findTask } from "../../task/task.ts";
import { pageOf } from "../calls/pages.ts";
import type { ToolHandler } from "../calls/tool.ts";

function spendLine(name: string, calls: TimelineSpan[]): string {
  const [input, output] = [tokensOf(calls, "input").text, tokensOf(calls, "output").text];
  const figures = [count(calls.length, "call"), duration(timeOf(calls)), `tokens in ${input}, out ${output}`];
  return `${name}: ${[...figures, costOf(calls)].join("; ")}`;
}

function spendLines(calls: TimelineSpan[]): string[] {
  if (calls.length === 0) return ["no engine was called"];
  const stages = [...Map.groupBy(calls, ({ lane, call }) => `${lane} by ${call!.engine}`)].map(
    ([name, some]) => {
      const models = unique(some.flatMap(({ call }) => call?.end?.model ?? []));
      return spendLine(models.length > 0 ? `${name} (${models.join(", ")})` : name, some);
    },
  );
  return [...stages, spendLine("total", calls)];
}

export const trace: ToolHandler<{ task?: string; page?: number }> = async (
  call,
  { task: name, page = 1 },
) => {
  const task = findTask(call, name);
  const spans = spansOf(call.store.history<TaskEvent>(task.name), task.isRunning ? Date.now() : null);
  const lines = [
    ...labelled("Spend", spendLines(callsIn(spans))),
    "Timeline",
    ...(await journal(task)).flatMap(entryLine),
  ];
  return { lines: pageOf(lines, page, "page") };
};
