import { labelled } from "../../loop/screen.ts";
import { Advice, advise } from "../../platform/advice.ts";
import type { Result } from "../../platform/result.ts";
import { capped, count, shortSha } from "../../platform/text.ts";
import { conditionLines } from "../../proof/verdict.ts";
import { followUps } from "../../task/review_state.ts";
import { lineData } from "../line.ts";
import { checkLines } from "../result.ts";
import { type CommitVerdict, firstBlocker } from "./check.ts";
import type { GateLine } from "./lines.ts";

export const gateState = ({ state }: GateLine): string => state === "unrun" ? "not shown" : state;

/** What a reader should know of the change, by label. */
export function overview(
  { subject, demands, conditions }: CommitVerdict,
): [label: string, lines: string[]][] {
  const { fork, base, head, paths, tasks, receipt } = subject;
  const behind = fork === base ? "" : `; the base has moved on to ${shortSha(base)}`;
  const minor = followUps({ findings: receipt?.findings ?? [] });
  return [
    ["Task", capped(tasks.map(({ name, paperwork }) => `${name}: ${paperwork.value?.packet.title ?? ""}`))],
    ["Change", [`${shortSha(fork)}..${shortSha(head)}, ${count(paths.length, "file")}${behind}`]],
    ["Proof", capped(conditionLines(conditions), 50)],
    ["Tiers", [demands.tiers.join(", ") || "none"]],
    ["Required", [demands.requiredChecks.join(", ") || "the policy names no CI check"]],
    ["Follow-ups", capped(minor.map(({ id, severity, title }) => `${id} ${severity} ${title}`))],
  ];
}

/** The verdict as text and as data. Each failed line says how to mend it, since one run should tell it all. */
export function verdictResult(verdict: CommitVerdict): Result {
  const { subject: { base, fork, head, receipt, tasks, ignored }, demands, gates, lines } = verdict;
  const warnings = lines.flatMap((line) => line.warnings?.map(({ text }) => text) ?? []);
  const remedies = advise(...lines.map(({ blocker }) => blocker?.next))?.lines ?? [];
  const distinct = [...new Map(remedies.map((line) => [JSON.stringify(line), line])).values()];
  const blocker = firstBlocker(verdict);
  const gateLines = gates.map((line) =>
    `${gateState(line).padEnd(9)}  ${line.name}: ${line.gate.title}${line.remark && ` (${line.remark})`}`
  );
  return {
    lines: [
      ...overview(verdict).flatMap(([label, each]) => labelled(label, each)),
      ...labelled("Gates", capped(gateLines, 50)),
      ...labelled("Notes", capped(warnings)),
      "",
      ...checkLines(verdict),
      "",
    ],
    data: {
      base,
      merge_base: fork,
      head,
      task: tasks[0]?.name ?? null,
      tiers: demands.tiers,
      required_checks: demands.requiredChecks,
      checks: lines.map(lineData),
      gates: gates.map(({ name, gate, state, remark }) => (
        { id: name, title: gate.title, standing: gate.standing, state, remark }
      )),
      conditions: verdict.conditions,
      receipt,
      ignored_receipts: ignored,
      warnings,
    },
    refusal: blocker && { ...blocker, next: distinct.length > 0 ? new Advice(distinct) : undefined },
  };
}
