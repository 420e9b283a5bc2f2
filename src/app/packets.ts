import { renderLedger } from "../gates/ledger.ts";
import { weakGates } from "../gates/lint.ts";
import { ledgerPath } from "../gates/status.ts";
import { refuseWorker } from "../loop/control.ts";
import { observeWork } from "../loop/facts.ts";
import { draftFrom } from "../loop/planning.ts";
import { gatesOf, intentRule, ledgerShapeRule } from "../loop/rules.ts";
import { oah } from "../platform/advice.ts";
import { insist, refuse } from "../platform/errors.ts";
import { exists, requireText, writeText } from "../platform/files.ts";
import { ledgerFile, packetFile } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { readJson } from "../platform/schema.ts";
import { masker } from "../platform/secrets.ts";
import { planSection, type Stated } from "../task/difficulty.ts";
import { readPacket } from "../task/intent.ts";
import type { Packet } from "../task/packet.ts";
import { packetTemplate } from "../task/packet_template.ts";
import { blankPacket, planSchema } from "../task/plan.ts";
import { checkTaskName, findTask, Task } from "../task/task.ts";
import { joinTask } from "./open.ts";
import { isDesignJudged } from "./recommend.ts";

/** Writes a packet to fill in, or from a plan file the packet and its gates. Returns the files. */
export async function newPacket(
  session: Session,
  name: string,
  { from, scope, stated = {} }: { from?: string; scope: string[]; stated?: Stated },
) {
  refuseWorker(session);
  checkTaskName(name);
  const plan = from === undefined ? null : readJson(planSchema, {
    name: from,
    text: masker(session.env)(requireText(from)),
    invalid: "OAH_PLAN_INVALID",
  });
  let texts: Record<string, string> = {};
  const files = await joinTask(session, name, ({ state: { worktree } }) => {
    const present = Object.keys(texts).find((file) => exists(`${worktree}/${file}`));
    if (present) {
      refuse("OAH_PACKET_EXISTS", `${present} exists already.`, { next: oah`packet check ${name}` });
    }
    for (const [file, text] of Object.entries(texts)) writeText(`${worktree}/${file}`, text);
    return Object.keys(texts);
  }, async (origin, join) => {
    const form = await packetTemplate(session.git, origin);
    const draft = plan &&
      await draftFrom(name, { ...plan, scope: scope.length > 0 ? scope : plan.scope }, 1, form);
    texts = {
      [packetFile(name)]: (draft?.packet ?? blankPacket(name, scope, form)) + planSection(stated),
      ...(draft ? { [ledgerFile(name)]: draft.ledger } : {}),
    };
    return join();
  });
  if (!isDesignJudged(session, name) && planSection(stated) === "") {
    const text =
      `Nobody judged how hard ${name} is to design. To find the model for that: oah recommend ${name} --stage plan --request "what is wanted"`;
    session.report({ kind: "notice", code: "OAH_DESIGN_UNJUDGED", text });
  }
  return files;
}

/** Like `findTask`, but a packet that the store does not know, written by hand or older than the store, opens its task. */
export async function taskOfPacket(session: Session, name: string | undefined): Promise<Task> {
  const isUnknown = name !== undefined && !new Task(session, name).exists &&
    exists(`${session.root}/${packetFile(checkTaskName(name))}`);
  if (!isUnknown) return findTask(session, name);
  refuseWorker(session);
  return await joinTask(session, name, (task) => task);
}

export async function requirePacket(task: Task): Promise<Packet> {
  const { value, problem } = await readPacket(task);
  insist(problem);
  return value!;
}

export async function checkPacket(task: Task, allowDraft: boolean): Promise<Packet> {
  const facts = await observeWork(task);
  insist(
    facts.packet.problem ??
      (facts.ledger.problem?.code === "OAH_GATES_MISSING" ? null : ledgerShapeRule(facts)),
  );
  if (!allowDraft) insist(intentRule(facts));
  return facts.packet.value!;
}

/** Writes a ledger with one gate for each success condition. Each is manual until it is given a CHECK. */
export async function newLedger(task: Task): Promise<string> {
  refuseWorker(task.session);
  const file = ledgerFile(task.name);
  if (exists(ledgerPath(task))) {
    refuse("OAH_PACKET_EXISTS", `${file} exists already.`, { next: oah`gates lint ${task.name}` });
  }
  const gates = (await requirePacket(task)).conditions.map(({ id, text }) => ({
    title: text,
    check: null,
    expect: null,
    covers: [id],
  }));
  const help = "Under a gate, indent `CHECK: command` and, if exit 0 is not enough, `EXPECT: text`.\n" +
    "A gate without a check is met by `oah gates attest`.\n";
  writeText(ledgerPath(task), `${renderLedger(`Gates of ${task.name}`, "G", gates)}\n${help}`);
  return file;
}

export async function lintLedger(task: Task): Promise<{ gates: number; warnings: string[] }> {
  const facts = await observeWork(task);
  insist(facts.ledger.problem ?? (facts.packet.value && ledgerShapeRule(facts)));
  const gates = gatesOf(facts).map(({ gate }) => gate);
  return { gates: gates.length, warnings: weakGates(gates) };
}
