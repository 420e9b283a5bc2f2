import { refuse } from "../platform/errors.ts";
import { MAX_INPUT_BYTES } from "../platform/files.ts";
import { packetFile } from "../platform/paths.ts";
import { suggestion } from "../platform/schema.ts";
import { startOf } from "../platform/section.ts";
import { encode, linesOf, longestBackticks, sha256 } from "../platform/text.ts";
import { type Addition, additionLines, ADDITIONS_HEADING, MAX_ITEMS, readAdditions } from "./additions.ts";
import { readStated, type Stated } from "./difficulty.ts";
import { quoteWords, unquoteWords } from "./request.ts";
import { parseScope, showPath, widen } from "./scope.ts";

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
const BULLET = /^(?:[-*+]|\d+[.)])\s+(.*)$/s;
const CONDITION = /^(?:(?:[-*+]|\d+[.)])\s+)?AC(\d+)\s*:\s*(\S.*)$/is;
/** Indented, such a line would pass for the rest of the condition above it, and no gate would cover it. */
const LOOKS_LIKE_CONDITION = /^(?:\d+[.)])?[^\p{L}\p{N}]*(?:x\][^\p{L}\p{N}]*)?AC[ -]?\d+[*_`]*\s*[:.)–—-]/iu;
const SCOPE_HEADING = /^\s*#{2,6}\s*Scope[\s:]*$/i;
/** The section's name with its letters swapped, or marked up in another way. */
const LOOKS_LIKE_SCOPE_HEADING = /^(?:#{2,6}\s*(?:s[cope]{4}|scopes)|\*\*scope:?\*\*|scope)[\s:]*$/i;
const TESTS_HEADING = /^\s*#{2,6}\s*Changed tests[\s:]*$/i;
const REQUEST_HEADING = /^\s*#{2,6}\s*Request[\s:]*$/i;
const PLAN_HEADING = /^\s*#{2,6}\s*Plan[\s:]*$/i;
/** More likely a list, a quotation or a path with a remark than the name of a file. */
const NEEDS_BACKTICKS = /`|^["']|^\[.?\] |[,;] |\s(?:[(#]|<!--|[-–—]+\s)/;
/** A formatter would rewrite `__tests__` as `**tests**`. */
const LOOKS_LIKE_EMPHASIS = /\b_|_\b|\*/;
export const PLACEHOLDER = "(fill in";

export interface Packet {
  text: string;
  title: string;
  /** The user's own words, from the section Request. */
  said: string[];
  /** From marker to marker, with LF line ends and one final LF. */
  intent: string;
  digest: string;
  revision: number;
  status: "draft" | "accepted";
  /** The text under each heading of the intent. */
  sections: Record<string, string>;
  /** Those of the intent, then those among `additions`. */
  conditions: { id: string; text: string }[];
  additions: Addition[];
  scope: string[];
  /** The existing tests whose expectations the request changes. */
  changesTests: string[];
  stated: Stated;
}

/** `line` counts from 0. */
type Fail = (line: number, why: string) => never;

/** The words of a heading or a marker, or a field's name. */
const labelOf = (line: string): string => line.slice(0, 60).replace(/:(\s.*|"?$)|[#*"<!>]/gs, "").trim();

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
  if (first === undefined) {
    const slip = lines.slice(from, to).findIndex((line) => suggestion(labelOf(line), [labelOf(name)]));
    fail(from + Math.max(0, slip), `${name} is missing${slip < 0 ? "" : "; write this line that way"}`);
  }
  if (second !== undefined) fail(second, `${name} appears twice`);
  return first;
}

function readConditions(lines: string[], from: number, to: number, fail: Fail): Packet["conditions"] {
  const conditions: Packet["conditions"] = [];
  for (let index = from + 1; index < to; index++) {
    const line = lines[index]!;
    const [, number, text] = CONDITION.exec(line.trim()) ?? [];
    const last = conditions.at(-1);
    if (text) {
      const id = `AC${Number(number)}`;
      if (conditions.some((each) => each.id === id)) fail(index, `${id} appears twice`);
      if (conditions.length === MAX_ITEMS) fail(index, `a packet holds at most ${MAX_ITEMS} conditions`);
      conditions.push({ id, text });
    } else if (last && /^\s+\S/.test(line) && !LOOKS_LIKE_CONDITION.test(line.trim())) {
      last.text += ` ${line.trim()}`;
    } else if (line.trim()) fail(index, 'a success condition is written "- AC1: text"');
  }
  if (conditions.length === 0) fail(from, "there is no success condition");
  return conditions;
}

/** The headings of sections beside the intent. One inside it is part of its prose. */
function headings(lines: string[], pattern: RegExp): number[] {
  const [begin = 0, end = 0] = [BEGIN, END].map((marker) =>
    lines.findIndex((line) => line.trim() === marker)
  );
  return lines.flatMap((line, index) => (index < begin || index > end) && pattern.test(line) ? index : []);
}

/** The first line after the section that starts at `heading`. */
function sectionEnd(lines: string[], heading: number): number {
  const next = lines.findIndex((line, index) =>
    index > heading && (/^\s*#{1,2}\s/.test(line) || line.trim() === BEGIN)
  );
  return next < 0 ? lines.length : next;
}

function readScope(lines: string[], file: string, fail: Fail): string[] {
  const [slip] = headings(lines, SCOPE_HEADING).length > 0 ? [] : headings(lines, LOOKS_LIKE_SCOPE_HEADING);
  if (slip !== undefined) fail(slip, 'this heading is written "## Scope"');
  return readPaths(lines, SCOPE_HEADING, file, fail);
}

function readPaths(lines: string[], heading: RegExp, file: string, fail: Fail): string[] {
  const [from, second] = headings(lines, heading);
  if (from === undefined) return [];
  if (second !== undefined) fail(second, `"${lines[second]!.trim()}" appears twice`);
  return widen(
    [],
    lines.slice(from + 1, sectionEnd(lines, from)).flatMap((line, offset) => {
      const index = from + 1 + offset;
      if (/^(<!--.*-->)?$/.test(line.trim())) return [];
      const item = BULLET.exec(line.trim())?.[1] ??
        fail(index, 'a path is written "- src/folder"');
      const [, , quoted] = /^(`{1,20})(?!`)((?:(?!\1).){0,2000})\1$/s.exec(item) ?? [];
      if (quoted === undefined && NEEDS_BACKTICKS.test(item)) {
        fail(index, "write one path on each line and nothing else, in backticks if this really is its name");
      }
      return parseScope([quoted ?? item], `${file}:${index + 1}: `);
    }),
  );
}

function additionsIn(lines: string[], fail: Fail): Addition[] {
  const [from, second] = headings(lines, ADDITIONS_HEADING);
  if (from === undefined) return [];
  if (second !== undefined) fail(second, "this heading appears twice");
  return readAdditions(lines.slice(from, sectionEnd(lines, from)), (index, why) => fail(from + index, why));
}

const failIn = (file: string): Fail => (line, why) =>
  refuse("OAH_PACKET_INVALID", `${file}:${line + 1}: ${why}${why.endsWith("?") ? "" : "."}`);

/** What the Plan section of a packet says of the task's difficulty. */
export function statedIn(text: string, task: string): Stated {
  const lines = linesOf(text);
  const fail: Fail = failIn(packetFile(task));
  const [from, second] = headings(lines, PLAN_HEADING);
  if (from === undefined) return {};
  if (second !== undefined) fail(second, '"## Plan" appears twice');
  return readStated(lines.slice(from, sectionEnd(lines, from)), (index, why) => fail(from + index, why));
}

export async function parsePacket(text: string, task: string): Promise<Packet> {
  const file = packetFile(task);
  const lines = linesOf(text.replace(/^\ufeff/, ""));
  const fail: Fail = failIn(file);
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
    onlyLine(lines, new RegExp(`^\\s*###\\s+${name}[\\s:]*$`, "i"), `"### ${name}"`, fail, [begin, end])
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
  const additions = additionsIn(lines, fail);
  return {
    text,
    title: lines.slice(0, begin).map((line) => /^\s*#\s+(\S.*)$/s.exec(line)?.[1]?.trim()).find(Boolean) ??
      task,
    said: headings(lines, REQUEST_HEADING).flatMap((from) =>
      unquoteWords(lines.slice(from, sectionEnd(lines, from)))
    ),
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
    conditions: [
      ...readConditions(lines, starts[2]!, starts[3]!, fail),
      ...additions.flatMap(({ id, kind, text }) => kind === "condition" ? { id, text } : []),
    ],
    additions,
    scope: readScope(lines, file, fail),
    changesTests: readPaths(lines, TESTS_HEADING, file, fail),
    stated: statedIn(text, task),
  };
}

/** Changes the one word, and keeps every line end. */
export function markAccepted(text: string): string {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const begin = lines.findIndex((line) => line.trim() === BEGIN);
  const status = lines.findIndex((line, index) => index > begin && /^\s*Status\s*:/i.test(line));
  return lines.map((line, index) => index === status ? line.replace(/(:\s*)\w+/, "$1accepted") : line).join(
    "",
  );
}

/** As in Markdown, a name with backticks of its own gets a longer run of them. */
function inBackticks(path: string): string {
  const longest = longestBackticks(path);
  const ticks = "`".repeat(longest + 1);
  return [ticks, path, ticks].join(longest > 0 ? " " : "");
}

const isPlain = (path: string): boolean =>
  !NEEDS_BACKTICKS.test(path) && !LOOKS_LIKE_EMPHASIS.test(path) && !path.includes(PLACEHOLDER);

export const scopeBullets = (scope: readonly string[]): string[] =>
  scope.map(showPath).map((path) => `- ${isPlain(path) ? path : inBackticks(path)}`);

/** The same packet with another Scope section. */
export function withScope(text: string, scope: readonly string[]): string {
  const lines = linesOf(text);
  const [from = lines.length] = headings(lines, SCOPE_HEADING);
  const section = ["## Scope", "", ...scopeBullets(scope), ""];
  return [...lines.slice(0, from), ...section, ...lines.slice(sectionEnd(lines, from))].join(
    text.includes("\r\n") ? "\r\n" : "\n",
  );
}

/** The same packet with other additions. Taking them all away again gives back the text that it had. */
export function withAdditions(text: string, additions: Addition[]): string {
  const lines = linesOf(text);
  const [from = lines.length] = headings(lines, ADDITIONS_HEADING);
  lines.splice(from, sectionEnd(lines, from) - from, ...additionLines(additions));
  return lines.join(text.includes("\r\n") ? "\r\n" : "\n");
}

/** Leaves room in the packet for their heading, and for what is added to it later. */
const SPARE_BYTES = 4000;

/** A packet has a largest size. The briefs still get the words whole. */
function fitting(said: string[], text: string): string[] {
  const room = MAX_INPUT_BYTES - SPARE_BYTES - encode(text).length;
  if (encode(quoteWords(said)).length <= room) return said;
  // A character takes up to three bytes, as does a quoted empty line.
  const share = Math.max(0, Math.floor(room / said.length / 3) - 40);
  return said.map((words) =>
    words.length > share ? `${startOf(words, share)}… (too long for this file)` : words
  );
}

/** The same packet with the user's words above its intent. What else stands under that heading is kept. */
export function withRequest(text: string, said: string[]): string {
  if (said.length === 0) return text;
  const lines = linesOf(text);
  const begin = lines.findIndex((line) => line.trim() === BEGIN);
  const top = lines[begin - 1]?.includes("prettier-ignore-start") ? begin - 1 : begin;
  const [from = top] = headings(lines, REQUEST_HEADING);
  const to = from === top
    ? top
    : from < top
    ? Math.min(top, sectionEnd(lines, from))
    : sectionEnd(lines, from);
  const others = lines.slice(from + 1, to).filter((line) =>
    !/^\s*(>|Then:\s*$|<!-- prettier-ignore-\w+ -->|$)/.test(line)
  );
  const words = quoteWords(fitting(said, lines.toSpliced(from, to - from).join("\n")));
  const section = [
    "## Request\n",
    `<!-- prettier-ignore-start -->\n\n${words}\n\n<!-- prettier-ignore-end -->\n`,
    ...others.length > 0 ? [`${others.join("\n")}\n`] : [],
  ];
  return linesOf(lines.toSpliced(from, to - from, ...section).join("\n")).join(
    text.includes("\r\n") ? "\r\n" : "\n",
  );
}

/** The lines of each section after the intent that no planner writes, such as the user's own. */
function usersSections(lines: string[]): [from: number, to: number][] {
  const end = lines.findIndex((line) => line.trim() === END);
  const planned = [SCOPE_HEADING, TESTS_HEADING, ADDITIONS_HEADING, REQUEST_HEADING];
  return headings(lines, /^\s*##\s/).filter((from) =>
    from > end && !planned.some((each) => each.test(lines[from]!))
  ).map((from) => [from, sectionEnd(lines, from)]);
}

/** A new packet with those sections of the `old` one. Each takes the place of a template's section of its name. */
export function withUsersSections(text: string, old: string): string {
  const [lines, oldLines] = [linesOf(text), linesOf(old)];
  const kept = usersSections(oldLines).map(([from, to]) => oldLines.slice(from, to));
  for (const [from, to] of usersSections(lines).reverse()) {
    const at = kept.findLastIndex(([heading]) => heading!.trim() === lines[from]!.trim());
    if (at >= 0) lines.splice(from, to - from, kept.splice(at, 1)[0]!.join("\n").trimEnd(), "");
  }
  return lines.join("\n") + kept.map((section) => `\n${section.join("\n").trimEnd()}\n`).join("");
}
