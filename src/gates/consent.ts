import { oah } from "../platform/advice.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import { writeText } from "../platform/files.ts";
import { ledgerFile } from "../platform/paths.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { type Gate, parseLedger, withAttributes } from "./ledger.ts";
import { describeGate, type Evidence, type GateStatus, type Ledger, ledgerPath } from "./status.ts";

const ownDigests = (gates: Gate[]): string[] =>
  gates.filter((gate) => !gate.standing).map((gate) => gate.digest);

/** Dropping or rewording a gate weakens a task without any new command, so that needs approval too. */
export function approvalProblem(
  { name, ledger: approved, touched, inheritedFrom }: TaskState,
  ledger: Ledger,
): Refusal | null {
  const next = oah`gates check ${name} --approve`;
  // A command that the user knows, such as `npm test`, would now run somebody else's code.
  const isHandedOver = inheritedFrom !== undefined && !approved;
  const unapproved = ledger.gates.filter(({ state }) => isHandedOver || state === "unapproved");
  if (unapproved.length > 0) {
    const details = unapproved.flatMap(({ gate }) => describeGate(gate));
    return {
      code: "OAH_GATES_UNAPPROVED",
      message: "These checks run only after you approve them:",
      details,
      next,
    };
  }
  const own = ledger.gates.filter(({ gate }) => !gate.standing).map(({ gate }) => gate);
  const current = ownDigests(own);
  const dropped = approved?.gates.some((digest) => !current.includes(digest));
  const added = touched.includes(ledgerFile(name)) &&
    current.some((digest) => !approved?.gates.includes(digest));
  return !dropped && !added ? null : {
    code: "OAH_GATES_UNAPPROVED",
    message: `${ledgerFile(name)} no longer has the gates that you agreed to. It now has:`,
    details: own.flatMap(describeGate),
    next,
  };
}

/** Records which gates the task must keep, without allowing any command to run. */
export function bindLedger(task: Task, text: string, gates: Gate[]): void {
  task.record({ type: "ledger-approved", ledger: text, gates: ownDigests(gates) });
}

export function allow(task: Task, { check, checkDigest }: Gate): void {
  const approval = { type: "approval", check };
  if (check) task.session.store.append(approval, { key: checkDigest });
}

export const isApproved = ({ session }: Task, { checkDigest }: Gate): boolean =>
  session.store.latest("approval", checkDigest) !== null;

export function approveLedger(task: Task, { text, gates }: Ledger): void {
  task.session.store.transact(() => {
    for (const { gate, approved } of gates) if (!approved) allow(task, gate);
    bindLedger(task, text, gates.map(({ gate }) => gate));
  });
}

export interface Amendment {
  check?: string;
  expect?: string;
  timeout?: string;
}

/** Rewrites one of the task's gates with what the user typed, which is thereby approved. */
export async function amendGate(
  task: Task,
  ledger: Ledger,
  { gate }: GateStatus,
  change: Amendment,
): Promise<Gate> {
  if (gate.standing) {
    refuse("OAH_USAGE", `${gate.ref} comes from the base commit, so a task cannot amend it.`);
  }
  const text = withAttributes(ledger.text, gate, {
    CHECK: change.check,
    EXPECT: change.expect,
    TIMEOUT: change.timeout,
  });
  const amended = (await parseLedger(text, ledgerFile(task.name), false)).find(({ id }) => id === gate.id)!;
  const agreed = task.state.ledger?.gates ?? [];
  task.session.store.transact(() => {
    allow(task, amended);
    task.record({
      type: "ledger-approved",
      ledger: text,
      gates: [...agreed.filter((each) => each !== gate.digest), amended.digest],
    });
    writeText(ledgerPath(task), text);
  });
  return amended;
}

/** An attestation is evidence like any other: it holds for this content only. */
export function attestGate(task: Task, { gate, key }: GateStatus, seen: string): void {
  if (gate.check) {
    refuse("OAH_GATE_NOT_MANUAL", `${gate.ref} has a check, and only that can meet it.`, {
      next: oah`gates check ${task.name}`,
    });
  }
  const evidence: Evidence = {
    type: "evidence",
    outcome: "passed",
    why: seen,
    output: "",
    ms: 0,
    flaky: false,
  };
  task.session.store.append(evidence, { key });
}

export function waiveGate(task: Task, { gate }: GateStatus, reason: string): void {
  insist(task.state.adjustments.unwaivable?.[gate.ref] ?? null);
  task.record({ type: "waived", gate: gate.digest, ref: gate.ref, reason });
}
