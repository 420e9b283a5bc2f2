import { basename, join } from "pathe";
import template from "../../templates/briefs/review.md" with { type: "text" };
import { describeGate, type GateStatus } from "../gates/status.ts";
import { isWithin, TASKS_FOLDER } from "../platform/paths.ts";
import { bullets, capped, count, fill } from "../platform/text.ts";
import { isUsers, type Reviews, type TrackedFinding } from "../task/review_state.ts";
import { showScope } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import { describeFinding } from "./verdict.ts";

const RECENT_FINDINGS = 60;
export const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|fixtures|testdata)\/|(^|[/._-])(test|spec)s?[._-][^/]*$|Tests?\.\w+$/;
/** Files that decide what a test command really runs. */
const RUNNER_CONFIG =
  /^(package\.json|deno\.jsonc?|Makefile|justfile|pyproject\.toml|setup\.cfg|tox\.ini|pytest\.ini|conftest\.py|Cargo\.toml|(jest|vitest|playwright)\.config\..*|\.mocharc.*)$/;

export const commandWords = (command: string): string[] => command.split(/[\s;&|<>()"'=]+/).filter(Boolean);

/** Each word of a gate's command, as a path. */
export const namedBy = ({ check }: GateStatus["gate"]): string[] =>
  commandWords(check?.command ?? "").map((word) => join(check?.cwd ?? ".", word));

/** The changed files that the proof itself depends on: tests, runner settings, and what a check names. */
export function touchedChecks(changed: string[], gates: GateStatus[]): string[] {
  const named = new Set(gates.flatMap(({ gate }) => namedBy(gate)));
  return changed.filter((path) =>
    !isWithin(TASKS_FOLDER, path) &&
    (TEST_PATH.test(path) || RUNNER_CONFIG.test(basename(path)) || named.has(path))
  );
}

export function findingWithHistory(finding: TrackedFinding): string {
  const notes = [finding.detail, ...finding.history].filter(Boolean).map((note) =>
    `  - ${note.replaceAll("\n", "\n    ")}`
  );
  return [`- ${describeFinding(finding)}`, ...notes].join("\n");
}

/** So that a long series does not make each brief larger and dearer than the last. */
function earlierFindings({ findings, open }: Reviews): string {
  const firstRecent = findings.length - RECENT_FINDINGS;
  // The user's words and rulings hold for good.
  const shown = findings.filter(({ id, dismissed }, index) =>
    index >= firstRecent || dismissed || isUsers(id) || open.includes(id)
  );
  const left = findings.length - shown.length;
  return [
    ...(left > 0 ? [`(${count(left, "older finding")} left out.)`] : []),
    ...shown.map(findingWithHistory),
  ].join("\n");
}

export function reviewBrief(
  state: TaskState,
  head: string,
  diffNote: string,
  gates: GateStatus[],
  touched: string[],
): string {
  const note = ({ gate, state: result }: GateStatus) =>
    result +
    (state.onBase[gate.digest] === "passed" && !gate.standing
      ? "; it was green before the work, so it proves nothing"
      : "");
  return fill(template, {
    intent: state.accepted!.intent + (state.adjustments.forReviewer ?? ""),
    scope: showScope(state.scope),
    head,
    diff: diffNote,
    gates: gates.flatMap((status) => [...describeGate(status.gate), `    result: ${note(status)}`]).join(
      "\n",
    ),
    touched: bullets(capped(touched, 100)),
    findings: earlierFindings(state.reviews) || "None.",
  });
}
