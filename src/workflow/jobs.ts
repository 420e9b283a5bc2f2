import build from "../../templates/briefs/build.md" with { type: "text" };
import commit from "../../templates/briefs/commit.md" with { type: "text" };
import fix from "../../templates/briefs/fix.md" with { type: "text" };
import repair from "../../templates/briefs/repair.md" with { type: "text" };
import resolve from "../../templates/briefs/resolve.md" with { type: "text" };
import work from "../../templates/briefs/work.md" with { type: "text" };
import type { Call, CallOptions, CallRequest } from "../engines/call.ts";
import { runWorker } from "../engines/worker.ts";
import { describeGate, type GateStatus } from "../gates/status.ts";
import { fill, linesOf } from "../platform/text.ts";
import { findingWithHistory } from "../review/brief.ts";
import { showScope } from "../task/scope.ts";
import { findingsById } from "../task/series.ts";
import type { Task } from "../task/task.ts";
import type { Facts } from "./facts.ts";
import { gatesOf } from "./rules.ts";

/** One thing to ask of a worker. */
export interface Job extends Pick<CallRequest, "stage" | "purpose" | "label"> {
  text: string;
}

const quoted = (text: string): string => linesOf(text.trimEnd()).map((line) => `    | ${line}`).join("\n");

export function buildJob(facts: Facts): Job {
  const red = gatesOf(facts).filter(({ gate }) => facts.state.redAdopted.includes(gate.digest));
  const first = red.map(({ gate }) => `${gate.ref} failed before this task began. Make it pass first.\n`)
    .join("");
  return { stage: "initial", purpose: { kind: "build" }, label: "build", text: first + build };
}

export function repairJob(gates: GateStatus[]): Job {
  const failures = gates.map(({ gate, evidence }) =>
    [...describeGate(gate), `    result: ${evidence?.why}`, quoted(evidence?.output ?? "")].join("\n")
  );
  return {
    stage: "correction",
    purpose: { kind: "repair", gates: gates.map(({ gate }) => gate.digest) },
    label: `repair ${gates.map(({ gate }) => gate.ref).join(", ")}`,
    text: fill(repair, { failures: failures.join("\n\n") }),
  };
}

export function fixJob({ state: { series } }: Facts, ids = series.open): Job {
  const asked = findingsById(series, ids);
  // What was tried for a repeated finding, and ruled on it, stands with the earlier one.
  const earlier = findingsById(series, asked.flatMap(({ repeats }) => repeats ?? []));
  const background = earlier.length > 0
    ? ["", "They repeat these:", "", ...earlier.map(findingWithHistory)]
    : [];
  return {
    stage: "correction",
    purpose: { kind: "fix", findings: [...ids] },
    label: `fix ${ids.join(", ")}`,
    text: fill(fix, { findings: [...asked.map(findingWithHistory), ...background].join("\n") }),
  };
}

export function resolveJob({ rebase }: Facts): Job {
  const files = rebase!.unresolved.map((path) => `- ${path}`).join("\n");
  return {
    stage: "correction",
    purpose: { kind: "resolve" },
    label: "resolve conflicts",
    text: fill(resolve, { files }),
  };
}

export function hooksJob({ state }: Facts): Job {
  const output = quoted(state.commitFailure!.output.join("\n"));
  return {
    stage: "correction",
    purpose: { kind: "commit" },
    label: "satisfy the commit hooks",
    text: fill(commit, { output }),
  };
}

export function briefFor(facts: Facts, job: string): string {
  const { accepted, scope } = facts.state;
  const gates = gatesOf(facts).filter(({ state }) => state !== "waived").flatMap(({ gate }) =>
    describeGate(gate)
  );
  return fill(work, {
    intent: accepted!.intent,
    scope: showScope(scope),
    gates: gates.join("\n") || "None yet.",
    job,
  });
}

export function doJob(
  task: Task,
  facts: Facts,
  { text, ...job }: Job,
  options: CallOptions = {},
): Promise<Call> {
  return runWorker(task, facts.snapshot, { ...options, ...job, brief: briefFor(facts, text) });
}
