import { refuse } from "../errors.ts";
import { parseJson } from "../schema.ts";
import { linesOf } from "../text.ts";
import {
  type Edit,
  type EntryPart,
  holds,
  isTable,
  type ItemPart,
  type Json,
  lineEndOf,
  splice,
} from "./part.ts";

// The text is spliced, never parsed and printed again, so that the user's layout and numbers stay as written.

interface Node {
  key?: string;
  /** Where the key starts, or the value where there is no key. */
  from: number;
  start: number;
  end: number;
  children: Node[];
}

/** `text` must be valid JSON. */
function outline(text: string): Node {
  const top: Node = { from: 0, start: 0, end: 0, children: [] };
  const open = [top];
  let key: { key: string; from: number } | null = null;
  for (const { 0: token, 1: string, 2: colon, index } of text.matchAll(TOKEN)) {
    if (colon) key = { key: JSON.parse(string!), from: index };
    else if (token === "}" || token === "]") open.pop()!.end = index + 1;
    else {
      const node: Node = { from: index, ...key, start: index, end: index + token.length, children: [] };
      open.at(-1)!.children.push(node);
      if (token === "{" || token === "[") open.push(node);
      key = null;
    }
  }
  return top.children[0]!;
}

const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}[\]]|[\w.+-]+/g;

const indentAt = (text: string, at: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", at) + 1, at))![0];

/** `gap` is the white space before the value: it says whether to use several lines, and how far in. */
function print(text: string, value: Json, gap: string): string {
  if (!gap.includes("\n")) return JSON.stringify(value);
  return JSON.stringify(value, null, stepOf(text)).replaceAll("\n", lineEndOf(text) + gap.split("\n").at(-1));
}

const stepOf = (text: string) => /\n([ \t]+)\S/.exec(text)?.[1] ?? "  ";
const gapBefore = (text: string, { from }: Node) => text.slice(text.slice(0, from).trimEnd().length, from);

function add(text: string, parent: Node, key: string | undefined, value: Json): string {
  const member = (gap: string) =>
    gap + (key === undefined ? "" : `${JSON.stringify(key)}: `) + print(text, value, gap);
  const last = parent.children.at(-1);
  if (last) return splice(text, last.end, last.end, `,${member(gapBefore(text, last))}`);
  const margin = lineEndOf(text) + indentAt(text, parent.from);
  return splice(text, parent.start + 1, parent.end - 1, member(margin + stepOf(text)) + margin);
}

/** Cuts the last node of `trail`, and the containers that this leaves empty. */
function cut(text: string, trail: Node[]): string {
  const [parent, node] = trail.slice(-2) as [Node, Node];
  const index = parent.children.indexOf(node);
  const [previous, next] = [parent.children[index - 1], parent.children[index + 1]];
  if (previous) return splice(text, previous.end, node.end);
  if (next) return splice(text, node.from, next.from);
  return trail.length > 2 ? cut(text, trail.slice(0, -1)) : "";
}

export function editJson(given: string, part: EntryPart | ItemPart, name: string): Edit {
  const text = given.trim() ? given : `{}${lineEndOf(given)}`;
  parseJson({ name, text, invalid: "OAH_SETTINGS_INVALID" });
  const trail = [outline(text)];
  const demand = (opener: "{" | "[") => {
    const node = trail.at(-1)!;
    if (text[node.start] === opener) return node;
    const place = `${name}:${linesOf(text.slice(0, node.start)).length}`;
    const what = part.at.slice(0, trail.length - 1).join(".") || "the file";
    refuse("OAH_SETTINGS_INVALID", `${place}: ${what} must be ${opener === "{" ? "an object" : "a list"}.`);
  };
  const missing = (put: () => string): Edit => ({ found: "missing", put, take: () => given });
  for (const [depth, key] of part.at.entries()) {
    const parent = demand("{");
    const child = parent.children.findLast((each) => each.key === key);
    if (!child) {
      const leaf = part.kind === "item" ? [part.value] : part.value;
      const nested = part.at.slice(depth + 1).reduceRight<Json>((value, key) => ({ [key]: value }), leaf);
      return missing(() => add(text, parent, key, nested));
    }
    trail.push(child);
  }
  const valueOf = (node: Node): Json => JSON.parse(text.slice(node.start, node.end));
  if (part.kind === "item") {
    const list = demand("[");
    const item = list.children.find((node) => holds(valueOf(node), part.value)) ??
      list.children.find((node) => part.mark && JSON.stringify(valueOf(node)).includes(part.mark));
    if (!item) return missing(() => add(text, list, undefined, part.value));
    trail.push(item);
  }
  const node = trail.at(-1)!;
  const old = valueOf(node);
  const merged = part.kind === "entry" && isTable(old) && isTable(part.value)
    ? { ...old, ...part.value }
    : part.value;
  return {
    found: holds(old, part.value) ? "current" : "different",
    put: () => splice(text, node.start, node.end, print(text, merged, gapBefore(text, node))),
    take: () => cut(text, trail),
  };
}
