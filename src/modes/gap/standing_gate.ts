// A gap's gate in .oah/GATES.md. Its note travels with it, so every clone can tell when the gap was opened.
import type { Check } from "../../gates/ledger.ts";
import { linesOf, oneLine } from "../../platform/text.ts";

const MAX_TITLE = 120;
const HEADING = "# Standing gates\n";

export interface GapEntry {
  id: string;
  title: string;
  openedAt: number;
}

export function gapTitle(text: string): string {
  const letters = [...oneLine(text.replace(/[\p{Cc}\p{Cf}]/gu, " "))];
  return letters.length > MAX_TITLE ? `${letters.slice(0, MAX_TITLE - 1).join("")}…` : letters.join("");
}

export function renderEntry({ id, title, openedAt }: GapEntry, check: Check): string {
  const values = {
    "NOTE": `gap opened ${new Date(openedAt).toISOString().replace(/\.\d+/, "")}`,
    "CHECK": check.command,
    "EXPECT": check.expect,
    "CWD": check.cwd,
    "OAH-INPUTS": check.inputs.join(", "),
    "TIMEOUT": check.timeoutSeconds,
  };
  const attributes = Object.entries(values).flatMap(([name, value]) => value ? `  ${name}: ${value}` : []);
  return [`- [ ] ${id}: ${title}`, ...attributes].join("\n");
}

export function entriesIn(text: string): GapEntry[] {
  const found = linesOf(text).join("\n").matchAll(
    /^[-*+] \[[ xX]\] (gap-[\w.-]+): (.*)\n\s+NOTE: gap opened (\S+)/gm,
  );
  return [...found].map(([, id, title, time]) => ({ id: id!, title: title!, openedAt: Date.parse(time!) }))
    .filter(({ openedAt }) => !Number.isNaN(openedAt));
}

/** The standing gates without the gate `id`, ending in one line break. */
export function withoutEntry(text: string | null, id: string): string {
  const entry = new RegExp(
    `^[-*+] \\[[ xX]\\] ${id.replaceAll(".", "\\.")}:.*\\n(?:[ \\t]+\\S.*\\n)*`,
    "gim",
  );
  const rest = `${linesOf(text ?? HEADING).join("\n")}\n`.replace(entry, "");
  return `${rest.trimEnd()}\n`;
}

/** The standing gates with `entry` in place of any earlier form of it, in the file's own line endings. */
export function withEntry(text: string | null, id: string, entry: string): string {
  const rest = withoutEntry(text, id);
  const whole = `${rest}${/(^|\n)[ \t]+\S.*\n$/.test(rest) ? "" : "\n"}${entry}\n`;
  return text?.includes("\r\n") ? whole.replaceAll("\n", "\r\n") : whole;
}
