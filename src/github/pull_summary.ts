// What a pull request says of a task: its receipt in words, with the intent and the checks.
import { count, linesOf, shortSha } from "../platform/text.ts";
import { provenWord, testLines } from "../proof/verdict.ts";
import type { Receipt, ReceiptGate } from "../receipts/receipt.ts";
import type { Conversation, Statement } from "../task/conversation.ts";
import type { Packet } from "../task/packet.ts";
import type { Summary, SummaryItem } from "./pull_body.ts";

interface Proof {
  receipt: Receipt;
  packet: Packet;
  /** By gate id. */
  checks: Map<string, { command: string; expect: string | null }>;
  isReady: boolean;
  conversation: Pick<Conversation, "notes" | "accounts">;
  /** Takes local paths and keys out of what the receipt does not hold. */
  clean(text: string, max?: number): string;
}

const INDEPENDENCE = { yes: "independent", no: "not independent", unknown: "independence unknown" };
const FATES = {
  open: "open",
  dismissed: "dismissed",
  corrected: "sent to a correction",
  none: "reviewed again",
};

function gateItem(gate: ReceiptGate, { checks, clean }: Proof): SummaryItem {
  const check = checks.get(gate.id);
  return {
    lead: `**${gate.state}**${gate.flaky ? " (flaky)" : ""}:`,
    text: `${gate.id}: ${gate.title}`,
    below: [
      ...check ? [{ lead: "Runs", code: clean(check.command) }] : [],
      ...check?.expect
        ? [{ lead: gate.state === "met" ? "Printed" : "Must print", code: clean(check.expect) }]
        : [],
      ...gate.known
        ? [{ lead: "Apart from", text: `${count(gate.known, "known failure")} of the base` }]
        : [],
      ...gate.state === "attested" ? [{ lead: "Seen by a person:", text: gate.said ?? "" }] : [],
    ],
  };
}

function intentItems({ packet, clean }: Proof): SummaryItem[] {
  const prose = (lead: string, heading: string): SummaryItem[] => {
    const text = clean(packet.sections[heading] ?? "", 2000);
    return text && text !== "None." ? [{ lead: `**${lead}:**`, text }] : [];
  };
  const list = (lead: string, heading: string): SummaryItem[] =>
    linesOf(packet.sections[heading] ?? "").filter((line) => line.trim() && line !== "None.")
      .map((line) => ({ lead: `**${lead}:**`, text: clean(line.replace(/^\s*[-*] /, "")) }));
  return [
    ...prose("Problem", "Problem"),
    ...prose("Outcome", "Desired outcome"),
    ...packet.conditions.map(({ id, text }) => ({ lead: "**Done when:**", text: clean(`${id}: ${text}`) })),
    ...list("Must hold", "Constraints"),
    ...list("Not a goal", "Non-goals"),
  ];
}

function verdictOf({ receipt: { head, base, gates, rounds, proof }, isReady }: Proof): string {
  const tally = [...Map.groupBy(gates, ({ state }) => state)].map(([state, { length }]) =>
    `${length} ${state}`
  );
  const last = rounds.at(-1);
  return [
    isReady
      ? `**${provenWord(proof?.conditions ?? []) === "proven" ? "Proven" : "Checked"} and reviewed**`
      : "**Not ready:** its gates or its review are not done",
    ` at ${head}, on ${shortSha(base)}. Gates: ${tally.join(", ") || "none"}. `,
    `Review: ${last ? `${count(rounds.length, "round")}, ${INDEPENDENCE[last.independent]}` : "none yet"}.`,
  ].join("");
}

export function summarize(proof: Proof): Summary {
  const { gates, rounds, findings, proof: shown } = proof.receipt;
  const described = ({ id, severity, title, path, line }: Receipt["findings"][number]) =>
    `${id} ${severity} ${title}${path ? ` (${path}${line ? `:${line}` : ""})` : ""}`;
  const isSerious = ({ severity }: { severity: string }) => severity === "P0" || severity === "P1";
  const said = (all: Statement[], lead: string) =>
    all.map(({ by, text }) => ({ lead, text: proof.clean(`${by} says: ${text}`, 2000) }));
  const sections: Record<string, SummaryItem[]> = {
    "Intent": intentItems(proof),
    "In the builder's words": [
      ...said(proof.conversation.notes, "**Note:**"),
      ...said(proof.conversation.accounts, "**Account:**"),
    ],
    "Proof": !shown ? [] : [
      ...shown.conditions.map(({ id, shown, why }) => ({ lead: `**${shown}:**`, text: `${id}: ${why}` })),
      ...testLines(shown).map((text) => ({ lead: "**tests:**", text })),
    ],
    "Gates": gates.map((gate) => gateItem(gate, proof)),
    "Browser flows": proof.receipt.flows.map(({ name, entrypoint, account, assertions }) => ({
      lead: "**verified:**",
      text: `${name}, from ${entrypoint}${
        account === null ? "" : ` as ${account}`
      }; assertions: ${assertions}`,
    })),
    "Waivers": gates.filter(({ state }) => state === "waived").map(({ id, said }) => (
      { lead: "**waived:**", text: `${id}: ${said}` }
    )),
    "Review": rounds.map(({ round, head, outcome, independent, engine, model, authors }) => ({
      lead: `Round ${round} at ${shortSha(head)}: **${outcome}**, ${INDEPENDENCE[independent]}.`,
      text: `Reviewed by ${engine}${model ? ` (${model})` : ""}; written by ${authors.join(", ")}.`,
    })),
    "Serious findings": findings.filter(isSerious).map((finding) => (
      {
        lead: `**${finding.reproduced ? "reproduced, " : ""}${FATES[finding.fate]}:**`,
        text: described(finding),
      }
    )),
    "Follow-ups": findings.filter((finding) => !isSerious(finding) && finding.fate === "none").map((
      finding,
    ) => (
      { lead: "**left for later:**", text: described(finding) }
    )),
  };
  return {
    verdict: verdictOf(proof),
    sections: Object.entries(sections).map(([heading, items]) => ({ heading, items })),
  };
}
