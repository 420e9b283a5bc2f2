import { refuse } from "../platform/errors.ts";
import { packetFile } from "../platform/paths.ts";
import { linesOf, sha256 } from "../platform/text.ts";
import { parseScope, showPath } from "./scope.ts";

const BEGIN = "<!-- OAH_INTENT:BEGIN -->";
const END = "<!-- OAH_INTENT:END -->";
const HEADINGS = [
  "Problem",
  "Desired outcome",
  "Success conditions",
  "Constraints",
  "Non-goals",
  "Open questions",
];
const BULLET = /^\s*[-*+]\s+(.*?)\s*$/;
const STATUS = /^(\s*Status\s*:\s*)\w+/im;
export const PLACEHOLDER = "(fill in";

export interface Packet {
  text: string;
  title: string;
  /** From marker to marker, with LF line ends and one final LF. */
  intent: string;
  digest: string;
  revision: number;
  status: "draft" | "accepted";
  /** The text under each heading of the intent. */
  sections: Record<string, string>;
  conditions: { id: string; text: string }[];
  scope: string[];
}

/** `line` counts from 0. */
type Fail = (line: number, why: string) => never;

function onlyLine(
  lines: string[],
  pattern: RegExp,
  name: string,
  fail: Fail,
  [from, to] = [0, lines.length],
): number {
  const [first, second] = lines.flatMap((line, index) =>
    index >= from && index < to && pattern.test(line) ? index : []
  );
  if (first === undefined) fail(from, `${name} is missing`);
  if (second !== undefined) fail(second, `${name} appears twice`);
  return first;
}

function readConditions(lines: string[], from: number, to: number, fail: Fail): Packet["conditions"] {
  const conditions: Packet["conditions"] = [];
  for (let index = from + 1; index < to; index++) {
    const line = lines[index]!;
    const [, number, text] = /^\s*(?:[-*+]\s+)?AC(\d+)\s*:\s*(\S.*?)\s*$/i.exec(line) ?? [];
    const last = conditions.at(-1);
    if (text) {
      const id = `AC${Number(number)}`;
      if (conditions.some((each) => each.id === id)) fail(index, `${id} appears twice`);
      conditions.push({ id, text });
    } else if (last && /^\s+\S/.test(line)) last.text += ` ${line.trim()}`;
    else if (line.trim()) fail(index, 'a success condition is written "- AC1: text"');
  }
  if (conditions.length === 0) fail(from, "there is no success condition");
  return conditions;
}

/** The lines of the Scope section: its heading, and the first line after it. */
function scopeRange(lines: string[], after: number): [number, number] | null {
  const heading = lines.findIndex((line, index) => index > after && /^##\s+Scope\s*$/i.test(line));
  if (heading < 0) return null;
  const next = lines.findIndex((line, index) => index > heading && /^#{1,2}\s/.test(line));
  return [heading, next < 0 ? lines.length : next];
}

function readScope(lines: string[], after: number, file: string, fail: Fail): string[] {
  const [from, to] = scopeRange(lines, after) ?? [0, 0];
  return parseScope(
    lines.slice(from + 1, to).flatMap((line, offset) => {
      const index = from + 1 + offset;
      if (!line.trim() || /^\s*<!--.*-->\s*$/.test(line)) return [];
      const path = BULLET.exec(line)?.[1] ?? fail(index, 'a path of the scope is written "- src/folder"');
      return parseScope([path.replace(/^`(.*)`$/, "$1")], `${file}:${index + 1}: `).map(showPath);
    }),
  );
}

export async function parsePacket(text: string, task: string): Promise<Packet> {
  const file = packetFile(task);
  const lines = linesOf(text);
  const fail: Fail = (line, why) => refuse("OAH_PACKET_INVALID", `${file}:${line + 1}: ${why}.`);
  const marker = (name: string) => onlyLine(lines, new RegExp(`^\\s*${name}\\s*$`), name, fail);
  const [begin, end] = [marker(BEGIN), marker(END)];
  if (end < begin) fail(end, `${END} comes before ${BEGIN}`);

  const placeholder = lines.findIndex((line) =>
    line.replace(/^[\s#*+-]*(AC\d+:\s*)?/, "").startsWith(PLACEHOLDER)
  );
  if (placeholder >= 0) {
    refuse("OAH_PACKET_PLACEHOLDER", `${file}:${placeholder + 1}: this line is not filled in.`);
  }

  const starts = HEADINGS.map((name) =>
    onlyLine(lines, new RegExp(`^###\\s+${name}\\s*$`, "i"), `"### ${name}"`, fail, [begin, end])
  );
  const misplaced = starts.findIndex((start, index) => index > 0 && start < starts[index - 1]!);
  if (misplaced >= 0) fail(starts[misplaced]!, `the headings go in this order: ${HEADINGS.join(", ")}`);
  const field = (name: string): [value: string, line: number] => {
    const line = onlyLine(lines, new RegExp(`^\\s*${name}\\s*:`, "i"), `"${name}:"`, fail, [
      begin,
      starts[0]!,
    ]);
    return [lines[line]!.replace(/^[^:]*:/, "").trim(), line];
  };
  const [[id, idLine], [revision, revisionLine], [status, statusLine]] = [
    field("Intent-ID"),
    field("Revision"),
    field("Status"),
  ];
  if (id !== task) {
    refuse("OAH_INTENT_ID_CHANGED", `${file}:${idLine + 1}: Intent-ID is "${id}", but the task is ${task}.`);
  }
  if (!/^[1-9]\d{0,8}$/.test(revision)) fail(revisionLine, "Revision is a whole number from 1");
  if (!/^(draft|accepted)$/i.test(status)) fail(statusLine, "Status is draft or accepted");

  const intent = `${lines.slice(begin, end + 1).join("\n")}\n`;
  return {
    text,
    title: lines.slice(0, begin).find((line) => /^#\s+\S/.test(line))?.slice(1).trim() ?? task,
    intent,
    digest: `sha256:${await sha256(intent)}`,
    revision: Number(revision),
    status: status.toLowerCase() as Packet["status"],
    sections: Object.fromEntries(
      HEADINGS.map((
        name,
        index,
      ) => [name, lines.slice(starts[index]! + 1, starts[index + 1] ?? end).join("\n").trim()]),
    ),
    conditions: readConditions(lines, starts[2]!, starts[3]!, fail),
    scope: readScope(lines, end, file, fail),
  };
}

export function markAccepted(text: string): string {
  const begin = text.indexOf(BEGIN);
  return text.slice(0, begin) + text.slice(begin).replace(STATUS, "$1accepted");
}

export const scopeBullets = (scope: readonly string[]): string[] =>
  scope.map((path) => `- ${showPath(path)}`);

/** The same packet with another Scope section. */
export function withScope(text: string, scope: readonly string[]): string {
  const lines = linesOf(text);
  const end = lines.findIndex((line) => line.trim() === END);
  const [from, to] = scopeRange(lines, end) ?? [lines.length, lines.length];
  lines.splice(from, to - from, "## Scope", "", ...scopeBullets(scope), "");
  return lines.join(text.includes("\r\n") ? "\r\n" : "\n");
}
