import { parseLedger } from "../gates/ledger.ts";
import { standingGates } from "../gates/status.ts";
import { impactOfChange } from "../impact/impact.ts";
import type { Impact } from "../impact/query.ts";
import { assess, type Assessment } from "../land/assess.ts";
import type { BareFacts, Facts } from "../loop/facts.ts";
import type { ModeReport, Reported } from "../loop/mode.ts";
import { nextStep } from "../loop/next_step.ts";
import { probesOf, proofSummary } from "../loop/proof.ts";
import { gatesOf } from "../loop/rules.ts";
import { inspect, statusFrom, type TaskStatus } from "../loop/status.ts";
import type { Stop } from "../loop/stop.ts";
import { gateData } from "../loop/summary.ts";
import { type Checked, checked, type Refusal, refuse } from "../platform/errors.ts";
import { ledgerFile } from "../platform/paths.ts";
import type { Recorded } from "../platform/store.ts";
import { screenshotsOf } from "../proof/pages.ts";
import { scanForSecrets } from "../scan/scan.ts";
import type { GateRecord, LandingLine, TaskEvent } from "../task/events.ts";
import { parsePacket } from "../task/packet.ts";
import type { ProofSummary } from "../task/proof_state.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { type Diff, readDiff } from "./diff.ts";
import { spansOf, type TimelineSpan } from "./spans.ts";
import { workOf } from "./work.ts";

interface Check extends LandingLine {
  blocker?: Refusal | null;
}

/** Everything that the page shows. */
export interface Report extends Reported {
  status: TaskStatus;
  /** The question that the task waits at. */
  stop: Stop | null;
  spans: TimelineSpan[];
  gates: GateRecord[];
  /** Those that no gate shows already. */
  notices: string[];
  modes: ModeReport[];
  /** Null until the commit has been through the probes. */
  proof: ProofSummary | null;
  screenshots: ReturnType<typeof screenshotsOf>;
  checks: Check[];
  /** Why an open task has no landing checks. */
  unassessed: Refusal | null;
  diff: Checked<Diff>;
  impact: Impact | null;
  at: number;
}

/** What was not asked has not failed. */
function checksOf({ lines, remote: { ci } }: Assessment, unasked: string | null): Check[] {
  return lines.map((line) =>
    unasked && (line.blocker?.code === "OAH_REMOTE_UNREACHABLE" || (line.check === "CI" && ci))
      ? { check: line.check, state: "pending", note: `not asked ${unasked}` }
      : line
  );
}

/** Without a worktree there is no evidence to match, so short of a finish no gate is shown as met. */
async function recordedGates(state: TaskState, head: string | null, history: Recorded<TaskEvent>[]) {
  if (state.finishedAt !== null && state.finishedAt === head) return state.gatesAtFinish;
  const own = await checked(() => parseLedger(state.ledger?.text ?? "", ledgerFile(state.name), false));
  const standing = await checked(() => standingGates(state));
  const runs = history.filter((event) => event.type === "gate-ran");
  return [...own.value ?? [], ...standing.value ?? []].map((gate) => {
    const [record] = gateData({ state, modes: [] }, [{
      gate,
      key: "",
      approved: true,
      evidence: null,
      isClean: false,
      state: state.waivers[gate.digest] ? "waived" : "unrun",
    }]);
    const last = runs.findLast((run) => run.gate === gate.digest);
    return record!.state === "waived" || !last
      ? record!
      : { ...record!, state: "unproven", remark: `its last run: ${last.outcome}` };
  });
}

/** gitleaks knows more kinds of secret than the mask does. */
async function withholdLeaks(task: Task, { files }: Diff, head: string): Promise<void> {
  const { value: scan } = await checked(() => scanForSecrets(task.session, { base: task.state.base, head }));
  const paths = new Set(scan?.leaks.map(({ path }) => path));
  for (const file of files.filter(({ path, renamedFrom }) => paths.has(path) || paths.has(renamedFrom!))) {
    file.withheld = "The secret scan found a possible secret in it.";
  }
}

async function look(task: Task, running: boolean, offline: boolean) {
  const assessed = task.state.ending ? null : await checked(() => assess(task, { offline }));
  if (!assessed?.value) return { ...await inspect(task, running), assessed };
  const facts: Facts | BareFacts = assessed.value.facts;
  const next = nextStep(facts);
  return { facts, next, status: statusFrom(task, facts, next, running), assessed };
}

/** The notice of a flaky gate follows that gate's run. */
function noticesBeside(gates: GateRecord[], state: TaskState, history: Recorded<TaskEvent>[]): string[] {
  const shown = new Set<string>();
  let isFlaky = false;
  for (const event of history) {
    if (event.type === "gate-ran") isFlaky = gates.some(({ id, flaky }) => flaky && id === event.ref);
    if (isFlaky && event.type === "noticed" && event.code === "OAH_GATE_FLAKY") shown.add(event.text);
  }
  return state.notices.map(({ text }) => text).filter((text) => !shown.has(text));
}

/** Reads a task in any state. It takes no lock and records nothing. */
export async function gather(task: Task, offline: boolean): Promise<Report> {
  const { git, store } = task.session;
  const running = task.isRunning;
  // A fetch could get in the way of the run's own.
  const unasked = running ? "while the task is running" : offline ? "(--offline)" : null;
  const { facts, next, status, assessed } = await look(task, running, unasked !== null);
  const { state } = facts;
  const { ending, accepted, base } = state;
  const everything = store.history<TaskEvent>(task.name);
  // A name that only held a lease may have been used before.
  const history = everything.slice(everything.findLastIndex(({ type }) => type === "opened"));
  const { head, tree } = await workOf(task, facts.snapshot);
  const diff = await checked(() =>
    tree ? readDiff(git, base, tree) : refuse("OAH_NO_CHANGES", "The task has no commit or worktree to show.")
  );
  const checks: Check[] = assessed?.value
    ? checksOf(assessed.value, unasked)
    : ending?.how === "landed"
    ? ending.checks
    : [];
  const scan = checks.find(({ check }) => check === "secret scan");
  if (diff.value && head && scan?.state !== "passed") await withholdLeaks(task, diff.value, head);
  const agreed = accepted && await checked(() => parsePacket(accepted.packet, state.name));
  const impact = tree
    ? (await checked(() => impactOfChange(task.session, { task: state.name, base, tree }))).value
    : null;
  const at = Date.now();
  const gates = facts.snapshot ? gateData(facts, gatesOf(facts)) : await recordedGates(state, head, history);
  return {
    state,
    status,
    checks,
    diff,
    impact,
    at,
    stop: next.kind === "stop" && status.state === "needs you" ? next.stop : null,
    packet: agreed?.value ?? (facts.snapshot ? facts.packet.value : null),
    spans: spansOf(history, running ? at : null),
    gates,
    notices: noticesBeside(gates, state, history),
    facts,
    isRunning: status.state === "running",
    modes: await Promise.all(facts.modes.flatMap(({ view }) => view?.report?.() ?? [])),
    proof: facts.snapshot
      ? probesOf(facts) && proofSummary(facts)
      : (state.finishedAt === head && state.proofAtFinish) || null,
    screenshots: screenshotsOf(task.session.stateDir, facts.snapshot ? facts.content : state.content),
    unassessed: assessed?.problem ?? null,
  };
}
