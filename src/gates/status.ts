import { oah } from "../platform/advice.ts";
import { type Checked, checked, type Refusal, refuse } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { ledgerFile, STANDING_FILE } from "../platform/paths.ts";
import type { Recorded } from "../platform/store.ts";
import { among, shortSha } from "../platform/text.ts";
import type { Outcome } from "../task/events.ts";
import { refuseSecretIn } from "../task/exact_text.ts";
import type { Packet } from "../task/packet.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { cleanKey, evidenceKey, type GateInputs } from "./inputs.ts";
import { failsAsKnown } from "./known.ts";
import { type Gate, parseLedger } from "./ledger.ts";
import type { TestResults } from "./results.ts";

/** Shared by all tasks of a repository, under the key of `evidenceKey`. */
export interface Evidence {
  type: "evidence";
  outcome: Outcome;
  /** Why it did not pass, or what the user attested. */
  why: string;
  /** The teammate whose attestation it is. */
  by?: string;
  /** The end of the output. */
  output: string;
  ms: number;
  /** It failed once, and passed when run again. */
  flaky: boolean;
  /** Tells whether two failures are the same one. */
  signature?: string;
  /** As in a runner's verdict. */
  isInconclusive?: boolean;
  isUnstarted?: boolean;
  /** Where oah could read them from the output. */
  tests?: TestResults;
}

type GateState =
  | Exclude<Outcome, "passed">
  | "met"
  | "unrun"
  | "unapproved"
  | "unattested"
  | "abandoned"
  | "waived";

export interface GateStatus {
  gate: Gate;
  state: GateState;
  approved: boolean;
  key: string;
  evidence: Recorded<Evidence> | null;
  /** The evidence is from the clean room, or is a person's word. Landing counts no other. */
  isClean: boolean;
  /** The check failed, but only in tests that the user has accepted as known. */
  isKnown?: boolean;
}

export interface Ledger {
  text: string;
  /** The task's own gates, then the standing ones. */
  gates: GateStatus[];
}

/** A waived gate no longer blocks, but is never shown as met. */
export const isSettled = ({ state }: GateStatus): boolean => state === "met" || state === "waived";
/** Its check has yet to pass or fail in the clean room. */
export const awaitsRoom = ({ state, isClean }: GateStatus): boolean =>
  state === "unrun" || (state === "met" && !isClean);
export const ledgerPath = (task: Task): string => `${task.state.worktree}/${ledgerFile(task.name)}`;

export function gateState(
  task: TaskState,
  { gate, approved, evidence, isKnown }: Omit<GateStatus, "state">,
): GateState {
  const passed = (evidence?.outcome === "passed" || isKnown) && approved && gate.abandoned === null;
  if (passed) return "met";
  if (task.waivers[gate.digest]) return "waived";
  if (gate.abandoned !== null) return "abandoned";
  if (!gate.check) return "unattested";
  if (!approved) return "unapproved";
  return !evidence || evidence.outcome === "passed" || evidence.id < task.retryAfter
    ? "unrun"
    : evidence.outcome;
}

export async function statusOf(task: Task, gate: Gate, gateInputs: GateInputs): Promise<GateStatus> {
  const { store } = task.session;
  const key = await evidenceKey(task, gate, gateInputs);
  const approved = !gate.check || store.latest("approval", gate.checkDigest) !== null;
  const clean = store.latest<Evidence>("evidence", gate.check ? cleanKey(key) : key);
  const local = gate.check && !gate.standing ? store.latest<Evidence>("evidence", key) : null;
  const evidence = local && local.id > (clean?.id ?? 0) ? local : clean;
  const isKnown = evidence !== null && failsAsKnown(store, evidence);
  const facts = { gate, key, approved, evidence, isClean: evidence !== null && evidence === clean, isKnown };
  return { ...facts, state: gateState(task.state, facts) };
}

export function standingGates({ rules, base }: Pick<TaskState, "rules" | "base">): Promise<Gate[]> {
  return parseLedger(
    rules.gates ?? "",
    rules.fromCheckout ? STANDING_FILE : `${shortSha(base)}:${STANDING_FILE}`,
    true,
  );
}

export function readLedger(task: Task, gateInputs: Promise<GateInputs>): Promise<Checked<Ledger>> {
  return checked(async () => {
    const file = ledgerFile(task.name);
    const text = readText(ledgerPath(task)) ??
      refuse("OAH_GATES_MISSING", `${file} does not exist.`, { next: oah`gates new ${task.name}` });
    await refuseSecretIn(task.session, task.state, text, (line) => `${task.state.worktree}/${file}:${line}`);
    const gates = (await Promise.all([parseLedger(text, file, false), standingGates(task.state)])).flat();
    return {
      text,
      gates: await Promise.all(gates.map(async (gate) => statusOf(task, gate, await gateInputs))),
    };
  });
}

export function coverageProblem(
  task: string,
  conditions: Packet["conditions"],
  gates: Gate[],
): Refusal | null {
  const file = ledgerFile(task);
  const own = gates.filter((gate) => !gate.standing);
  const isCondition = among(conditions.map(({ id }) => id));
  for (const gate of own) {
    const unknown = gate.covers.find((id) => !isCondition(id));
    if (unknown) {
      const message = `${file}:${
        gate.lines.COVERS! + 1
      }: ${gate.id} covers ${unknown}, which the intent does not have.`;
      return { code: "OAH_GATES_INVALID", message };
    }
  }
  const isCovered = among(own.flatMap(({ covers }) => covers));
  const bare = conditions.filter(({ id }) => !isCovered(id));
  return bare.length === 0 ? null : {
    code: "OAH_GATES_UNCOVERED",
    message: `No gate in ${file} covers ${bare.map(({ id }) => id).join(", ")}.`,
    details: bare.map(({ id, text }) => `${id}: ${text}`),
  };
}

export function findGate(gates: GateStatus[], name: string): GateStatus {
  const named = (key: "ref" | "id") =>
    gates.find(({ gate }) => gate[key].toLowerCase() === name.toLowerCase());
  return named("ref") ?? named("id") ?? refuse("OAH_GATE_NOT_FOUND", `There is no gate ${name}.`, {
    details: gates.map(({ gate }) => `${gate.ref}: ${gate.title}`),
  });
}

/** Everything that the user approves, exactly as it will run. */
export function describeGate({ ref, title, covers, kind, check }: Gate): string[] {
  const heading = `${ref}: ${title}${covers.length > 0 ? ` (${covers.join(", ")})` : ""}`;
  if (!check) return [heading, "    you check this one yourself"];
  const { command, expect, cwd, inputs, timeoutSeconds } = check;
  const extras = {
    expect,
    in: cwd,
    inputs: inputs.join(", "),
    timeout: timeoutSeconds && `${timeoutSeconds}s`,
    keeps: kind === "keeps" && "it must pass afterwards, and need not fail without the change",
  };
  return [
    heading,
    `    $ ${command}`,
    ...Object.entries(extras).flatMap(([name, value]) => value ? `    ${name}: ${value}` : []),
  ];
}
