import { refuse } from "../platform/errors.ts";
import { fenceMark } from "../platform/markdown.ts";
import { suggestion } from "../platform/schema.ts";
import { digestOf, linesOf, oneLine } from "../platform/text.ts";
import { expectationProblem } from "./expectation.ts";

/** What a gate runs. The user approves, and evidence belongs to, exactly this. */
export interface Check {
  command: string;
  expect: string | null;
  cwd: string | null;
  inputs: string[];
  timeoutSeconds: number | null;
}

export interface Gate {
  id: string;
  /** The id, or `standing:ID`, since both ledgers may use one id. */
  ref: string;
  standing: boolean;
  title: string;
  covers: string[];
  /** One that proves must fail without the change. One that keeps must only pass with it. */
  kind: "proves" | "keeps";
  /** Null for a manual gate. */
  check: Check | null;
  abandoned: string | null;
  /** Of the check alone, so that it is the same in every task. */
  checkDigest: string;
  /** Of the whole definition. */
  digest: string;
  /** Where the gate and each of its attributes stand, from 0. */
  lines: Record<string, number>;
}

const MAX_GATES = 1000;
const ATTRIBUTES = ["CHECK", "EXPECT", "CWD", "COVERS", "OAH-INPUTS", "TIMEOUT", "KIND", "EVIDENCE"];
const GATE = /^[-*+]\s+\[[\sxX]\]\s+([A-Za-z0-9][A-Za-z0-9._-]*)\s*:\s*(\S.*)$/s;
/** Bullets, numbers, quotation and heading marks, and emphasis: what may stand before a line's first word. */
const ORNAMENT = /^[^\p{L}\p{N}[<☐☑☒]*(?:\d+[.)][^\p{L}\p{N}[<☐☑☒]*)?/u;
/** A box that is no link, or an id of the kind that oah writes. */
const LOOKS_LIKE_GATE =
  /^(?:\[\s*(?:[^\]\s]\ufe0f?\s*)?\](?!\()|[☐☑☒]|(?:\[\w+\]\s*)?(?:[GS]|gate ?)\d+[*_`]*\s*:)/iu;
/** An item of a list or a table that starts with such an id. Unless a gate has that id, it was meant as one. */
const LISTED_ID = /^\s*(?:[-*+|]|\d+[.)])\s+[*_`]*([GS]\d+)\b/;
/** Other words for an attribute. */
const SYNONYMS = { CHECK: /^\s+(command|cmd)\s*:/i, EXPECT: /^\s+(expected (?:output|text))\s*:/i };
const ATTRIBUTE = /^(\s*)(?:[-*+]\s+)?([A-Za-z][\w-]*)\s*:\s*(.*)$/s;
const NAMES = [...ATTRIBUTES.filter((name) => name !== "EVIDENCE"), "ABANDON"].join("|");
/** In prose these words are common, so without a colon or an equals sign only capitals count. */
const LOOKS_LIKE_ATTRIBUTE = [
  new RegExp(`^(${NAMES})[*_\`]*\\s*[:=]`, "i"),
  new RegExp(`^(${NAMES})(\\s|$)`),
];
/** Control, direction and zero-width characters could make the command on screen differ from the one that runs. */
const INVISIBLE = /[^\P{Cc}\t]|[\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff]/u;
const GATE_FORM = 'a gate is written "- [ ] G1: title", from column 1.';
const SECONDS_PER: Record<string, number> = { "": 1, s: 1, m: 60, min: 60, h: 3600 };

interface Draft {
  id: string;
  title: string;
  values: Record<string, string>;
  lines: Record<string, number>;
}

type Fail = (line: number, why: string) => never;

/** Any other line is prose, unless skipping it would leave a gate with less than its author meant. */
function readProse(line: string, index: number, draft: Draft | null, fail: Fail): void {
  const [, indent, written] = ATTRIBUTE.exec(line) ?? [];
  if (draft && written && (indent || written === written.toUpperCase())) {
    const hint = suggestion(written, ATTRIBUTES);
    const isCapitals = written === written.toUpperCase() && written !== "NOTE";
    if (hint || (indent && isCapitals)) fail(index, `${written} is no attribute of a gate.${hint}`);
  }
  for (const [name, pattern] of draft ? Object.entries(SYNONYMS) : []) {
    const synonym = pattern.exec(line)?.[1];
    if (synonym) fail(index, `${synonym} is no attribute of a gate. Did you mean "${name}"?`);
  }
  const words = line.normalize("NFKC").replace(ORNAMENT, "");
  const name = LOOKS_LIKE_ATTRIBUTE.map((pattern) => pattern.exec(words)?.[1]).find(Boolean)?.toUpperCase();
  if (name === "ABANDON") fail(index, 'write "ABANDON: G1 the reason".');
  if (name && draft) fail(index, `write "${name}: value", indented under its gate.`);
  if (draft?.lines.CHECK === index - 1 && /^expect(s|ed)?\b/i.test(words)) {
    fail(index, 'write "EXPECT: value", or put a blank line before a remark.');
  }
}

/** A wrapped command would run without its second half. */
function continuedAttribute(lines: string[], index: number, draft: Draft | null): string | undefined {
  const name = ["CHECK", "EXPECT", "OAH-INPUTS"].find((each) => draft?.lines[each] === index - 1);
  const [above = "", line = ""] = [lines[index - 1], lines[index]];
  const isDeeper = line.search(/\S/) > above.search(/\S/);
  return isDeeper || /^\s*(&&|\|)/.test(line) || (line && /(\\|&&|\|)$/.test(above)) ? name : undefined;
}

function readAttribute(lines: string[], index: number, draft: Draft | null, fail: Fail): void {
  const line = lines[index]!;
  const [, indent, written = "", value = ""] = ATTRIBUTE.exec(line) ?? [];
  const name = written.toUpperCase();
  if (!ATTRIBUTES.includes(name)) {
    readProse(line, index, draft, fail);
    const continued = continuedAttribute(lines, index, draft);
    if (continued) fail(index, `${continued} must be a single line. Put a blank line before a remark.`);
    return;
  }
  if (!draft) fail(index, `${name} belongs under a gate.`);
  if (!indent) fail(index, `${name} must be indented under its gate.`);
  if (name in draft.values) fail(index, `${draft.id} has a second ${name}.`);
  if (!value && name !== "EVIDENCE") fail(index, `${name} is empty.`);
  if (INVISIBLE.test(value)) fail(index, `${name} holds an invisible character.`);
  draft.values[name] = value;
  draft.lines[name] = index;
}

function readDrafts(text: string, fail: Fail): { drafts: Draft[]; abandoned: Map<string, string> } {
  const lines = linesOf(text.replace(/^\ufeff/, "")).map((line) => line.trimEnd());
  const drafts = new Map<string, Draft>();
  const abandons: [index: number, id: string, reason: string][] = [];
  const listed: [index: number, id: string][] = [];
  let current: Draft | null = null;
  let fence: { mark: string; index: number } | null = null;
  for (const [index, line] of lines.entries()) {
    const mark = fenceMark(line);
    const [, id, title] = GATE.exec(line) ?? [];
    const [, which, reason] = /^\s*(?:[-*+]\s+)?ABANDON\s*:\s*(\S+?):?\s+(\S.*)$/is.exec(line) ?? [];
    if (fence) fence = mark?.startsWith(fence.mark) && line.endsWith(mark) ? null : fence;
    else if (mark) fence = { mark, index };
    else if (id && title) {
      if (drafts.has(id.toLowerCase())) fail(index, `${id} appears twice.`);
      if (drafts.size === MAX_GATES) fail(index, `a ledger holds at most ${MAX_GATES} gates.`);
      drafts.set(id.toLowerCase(), current = { id, title, values: {}, lines: { gate: index } });
    } else if (LOOKS_LIKE_GATE.test(line.replace(ORNAMENT, ""))) {
      fail(index, GATE_FORM);
    } else if (which && reason) abandons.push([index, which, reason]);
    else {
      if (line.startsWith("#")) current = null;
      readAttribute(lines, index, current, fail);
      if (/^[-*+]\s/.test(line)) current = null;
      const named = LISTED_ID.exec(line)?.[1];
      if (named && !current) listed.push([index, named]);
    }
  }
  if (fence) fail(fence.index, "this code fence is never closed.");
  for (const [index, id] of listed) if (!drafts.has(id.toLowerCase())) fail(index, GATE_FORM);
  const idOf = (index: number, id: string) =>
    drafts.get(id.toLowerCase())?.id ?? fail(index, `there is no gate ${id} to abandon.`);
  return {
    drafts: [...drafts.values()],
    abandoned: new Map(abandons.map(([index, id, reason]) => [idOf(index, id), reason])),
  };
}

const listIn = (value = ""): string[] => value.split(",").map((item) => item.trim()).filter(Boolean);
const leavesRoot = (path: string): boolean => /^([\\/]|[A-Za-z]:)|(^|[\\/])\.\.([\\/]|$)/.test(path);

function readCheck({ title, values, lines }: Draft, fail: Fail): Check | null {
  const { CHECK: command, EXPECT: expect = null, CWD: cwd = null, TIMEOUT: timeout } = values;
  const inputs = listIn(values["OAH-INPUTS"]);
  if (command === undefined) {
    if (/\bCHECK: /.test(title)) {
      fail(lines.gate!, "CHECK goes on a line of its own, indented under its gate.");
    }
    const stray = ["EXPECT", "CWD", "TIMEOUT", "OAH-INPUTS"].find((name) => name in values);
    return stray ? fail(lines[stray]!, `${stray} needs a CHECK.`) : null;
  }
  if (/^(`+)[^`]+\1$/.test(command)) {
    fail(lines.CHECK!, "CHECK is written without backticks, with which sh would run the command's output.");
  }
  if (/[^\S \t]/.test(command)) {
    fail(lines.CHECK!, "CHECK holds a special space, at which sh does not split words.");
  }
  const problem = expect && expectationProblem(expect);
  if (problem) fail(lines.EXPECT!, `EXPECT ${problem}.`);
  if (cwd && leavesRoot(cwd)) fail(lines.CWD!, "CWD must be a folder inside the repository.");
  if (inputs.some((glob) => leavesRoot(glob) || /[{}`]|^[!"']/.test(glob))) {
    fail(
      lines["OAH-INPUTS"]!,
      "OAH-INPUTS takes paths and globs inside the repository, without braces, quotes or a leading !.",
    );
  }
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)\s*(s|m|min|h)?$/i.exec(timeout ?? "") ?? [];
  const timeoutSeconds = timeout === undefined ? null : Number(amount) * SECONDS_PER[unit.toLowerCase()]!;
  if (timeoutSeconds !== null && !(timeoutSeconds > 0 && timeoutSeconds <= 86_400)) {
    fail(lines.TIMEOUT!, "TIMEOUT is a time of up to 24 hours, such as 90, 90s or 45m.");
  }
  return { command, expect, cwd, inputs, timeoutSeconds };
}

function readKind({ values, lines }: Draft, fail: Fail): Gate["kind"] {
  const kind = values.KIND?.toLowerCase() ?? "proves";
  return kind === "proves" || kind === "keeps" ? kind : fail(lines.KIND!, "KIND is proves or keeps.");
}

/** Reads definitions only. A tick or an EVIDENCE line is somebody's claim, and changes nothing. */
export async function parseLedger(text: string, file: string, standing: boolean): Promise<Gate[]> {
  const fail: Fail = (line, why) => refuse("OAH_GATES_INVALID", `${file}:${line + 1}: ${why}`);
  const { drafts, abandoned } = readDrafts(text, fail);
  if (drafts.length === 0 && !standing) fail(0, "the ledger has no gate.");
  const checks = drafts.map((draft) => readCheck(draft, fail));
  const kinds = drafts.map((draft) => readKind(draft, fail));
  return await Promise.all(drafts.map(async ({ id, title, values, lines }, index): Promise<Gate> => {
    const check = checks[index] ?? null;
    const ref = standing ? `standing:${id}` : id;
    const covers = listIn(values.COVERS?.toUpperCase().replace(/[\s;]+/g, ","));
    const kind = kinds[index]!;
    const definition = [ref, title, covers, check, ...kind === "keeps" ? [kind] : []];
    const [checkDigest, digest] = await Promise.all([digestOf(check), digestOf(...definition)]);
    return {
      id,
      ref,
      standing,
      title,
      covers,
      kind,
      check,
      abandoned: abandoned.get(id) ?? null,
      checkDigest,
      digest,
      lines,
    };
  }));
}

interface GateOutline {
  title: string;
  check: string | null;
  expect: string | null;
  covers: string[];
  kind?: Gate["kind"];
}

function renderGate({ id, title, check, expect, covers, kind }: GateOutline & { id: string }): string[] {
  const values = {
    CHECK: check?.trim(),
    EXPECT: check?.trim() && expect?.trim(),
    COVERS: oneLine(covers.join(", ")),
    KIND: check?.trim() && kind === "keeps" && kind,
  };
  const attributes = Object.entries(values).flatMap(([name, value]) => value ? `  ${name}: ${value}` : []);
  // With its space, it would be refused as a check on the wrong line.
  return [`- [ ] ${id}: ${oneLine(title).replaceAll("CHECK: ", "CHECK:")}`, ...attributes];
}

export function renderLedger(heading: string, prefix: string, gates: GateOutline[]): string {
  const lines = gates.flatMap((gate, index) => renderGate({ ...gate, id: `${prefix}${index + 1}` }));
  // In a commit hook, Prettier would take the stars and underscores of a command for emphasis, and rewrite them.
  return `# ${heading}\n\n<!-- prettier-ignore -->\n${lines.join("\n")}\n`;
}

/** A formatter would join a gate's lines, or take a command's stars for emphasis. Each heeds only its own comment. */
const HANDS_OFF = [
  "deno-fmt-ignore-start",
  "dprint-ignore-start",
  "markdownlint-disable",
  "biome-ignore format: commands",
]
  .map((words) => `<!-- ${words} -->\n`).join("");

/** The text of a new file of standing gates. */
export function standingLedger(gates: Pick<GateOutline, "title" | "check">[]): string {
  const outlines = gates.map(({ title, check }) => ({ title, check, expect: null, covers: [] }));
  return renderLedger("Standing gates", "S", outlines).replace("<!--", `${HANDS_OFF}$&`);
}

/** The ledger with more gates at its end. */
export function withGates(text: string, gates: (GateOutline & { id: string })[]): string {
  const lines = linesOf(text);
  lines.splice(lines.length - Number(lines.at(-1) === ""), 0, ...gates.flatMap(renderGate));
  return lines.join(text.includes("\r\n") ? "\r\n" : "\n");
}

export function withoutGates(text: string, gates: Gate[]): string {
  const theirs = new Set(gates.flatMap(({ lines }) => Object.values(lines)));
  return linesOf(text).filter((_, index) => !theirs.has(index)).join(text.includes("\r\n") ? "\r\n" : "\n");
}

/** The ledger with some of one gate's attributes replaced. An empty value removes the attribute. */
export function withAttributes(text: string, gate: Gate, values: Record<string, string | undefined>): string {
  const lines = linesOf(text).map((line) => [line]);
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) continue;
    if (/[\r\n]/.test(value.trim())) refuse("OAH_GATES_INVALID", `${name} must be a single line.`);
    const at = gate.lines[name];
    const indent = at === undefined ? "  " : /^\s*/.exec(lines[at]![0]!)![0] || "  ";
    const written = value.trim() ? [`${indent}${name}: ${value.trim()}`] : [];
    if (at === undefined) lines[gate.lines.gate!]!.push(...written);
    else lines[at] = written;
  }
  return lines.flat().join(text.includes("\r\n") ? "\r\n" : "\n");
}
