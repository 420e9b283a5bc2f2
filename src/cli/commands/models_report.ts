import { endedTaskNames } from "../../app/archive.ts";
import { openSession } from "../../platform/repository.ts";
import { describeSpend, duration } from "../../platform/text.ts";
import { type CallRecord, recordsIn } from "../../routing/records.ts";
import { type Chosen, type Performed, tally } from "../../routing/tally.ts";
import type { TaskEvent } from "../../task/events.ts";
import { openTaskNames } from "../../task/task.ts";
import { inColumns } from "../terminal/columns.ts";
import type { Handler, Terminal } from "../terminal/result.ts";

async function allCalls(terminal: Terminal): Promise<CallRecord[]> {
  const session = await openSession(terminal);
  return [...endedTaskNames(session), ...openTaskNames(session)]
    .flatMap((name) => recordsIn(session.store.history<TaskEvent>(name)));
}

const listed = (counts: Record<string, number>): string =>
  Object.entries(counts).map(([value, n]) => `${value} ${n}`).join(", ") || "-";

const chosenRow = (row: Chosen): string[] => [
  ...[row.stage, row.engine, String(row.calls)],
  ...[row.tier, row.tier_from, row.raised_by, row.model_from].map(listed),
  listed(row.rerank) + (row.mean_confidence === null ? "" : `; confidence ${row.mean_confidence.toFixed(2)}`),
];

const performedRow = (row: Performed): string[] => [
  ...[
    row.stage,
    row.engine,
    row.model ?? "default",
    row.effort ?? "-",
    String(row.calls),
    String(row.failed),
  ],
  row.first_pass.of > 0 ? `${row.first_pass.passed}/${row.first_pass.of}` : "-",
  row.mean_review_rounds?.toFixed(1) ?? "-",
  describeSpend(row),
  duration(row.mean_ms),
];

export const report: Handler<object> = async (terminal) => {
  const calls = await allCalls(terminal);
  const { chosen, performed } = tally(calls);
  const data = { calls: calls.length, chosen, performed };
  if (calls.length === 0) return { data, lines: ["No engine has been called in this repository yet."] };
  const how = ["stage", "engine", "calls", "tier", "tier from", "raised by", "model from", "rerank"];
  const did = [
    "stage",
    "engine",
    "model",
    "effort",
    "calls",
    "failed",
    "first-pass gates",
    "review rounds",
    "cost",
    "mean time",
  ];
  return {
    data,
    lines: [
      ...["How models were chosen", ...inColumns([how, ...chosen.map(chosenRow)], "  ")],
      ...["", "How they did", ...inColumns([did, ...performed.map(performedRow)], "  ")],
    ],
  };
};

export const exportCalls: Handler<object> = async (terminal) => {
  const calls = await allCalls(terminal);
  return { data: { calls }, lines: calls.map((call) => JSON.stringify(call)) };
};
