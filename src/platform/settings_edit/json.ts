import { type Node, parseTree } from "jsonc-parser";
import { refuse } from "../errors.ts";
import { parseJson } from "../schema.ts";
import { linesOf } from "../text.ts";
import {
  type EntryPart,
  holds,
  isTable,
  type ItemPart,
  type Json,
  lineEndOf,
  type SettingsEdit,
  splice,
} from "./part.ts";

// The text is spliced, never parsed and printed again, so that the user's layout and numbers stay as written.

const endOf = ({ offset, length }: Node): number => offset + length;
/** A value together with its key, if it has one. */
const memberOf = (node: Node): Node => node.parent?.type === "property" ? node.parent : node;

const indentAt = (text: string, at: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", at) + 1, at))![0];

/** `gap` is the white space before the value: it says whether to use several lines, and how far in. */
function print(text: string, value: Json, gap: string): string {
  if (!gap.includes("\n")) return JSON.stringify(value);
  return JSON.stringify(value, null, stepOf(text)).replaceAll("\n", lineEndOf(text) + gap.split("\n").at(-1));
}

const stepOf = (text: string) => /\n([ \t]+)\S/.exec(text)?.[1] ?? "  ";

function gapBefore(text: string, node: Node): string {
  const before = text.slice(0, memberOf(node).offset);
  return before.slice(before.trimEnd().length);
}

function add(text: string, parent: Node, key: string | undefined, value: Json): string {
  const member = (gap: string) =>
    gap + (key === undefined ? "" : `${JSON.stringify(key)}: `) + print(text, value, gap);
  const last = parent.children!.at(-1);
  if (last) return splice(text, endOf(last), endOf(last), `,${member(gapBefore(text, last))}`);
  const margin = lineEndOf(text) + indentAt(text, memberOf(parent).offset);
  return splice(text, parent.offset + 1, endOf(parent) - 1, member(margin + stepOf(text)) + margin);
}

/** Cuts a value, and the containers that this leaves empty. */
function cut(text: string, node: Node): string {
  const member = memberOf(node);
  if (!member.parent) return "";
  const siblings = member.parent.children!;
  const index = siblings.indexOf(member);
  const [previous, next] = [siblings[index - 1], siblings[index + 1]];
  if (previous) return splice(text, endOf(previous), endOf(member));
  return next ? splice(text, member.offset, next.offset) : cut(text, member.parent);
}

export function editJson(given: string, part: EntryPart | ItemPart, name: string): SettingsEdit {
  const text = given.trim() ? given : `{}${lineEndOf(given)}`;
  parseJson({ name, text, invalid: "OAH_SETTINGS_INVALID" });
  let node = parseTree(text)!;
  const demand = (type: "object" | "array", depth: number) => {
    if (node.type === type) return node.children!;
    const place = `${name}:${linesOf(text.slice(0, node.offset)).length}`;
    const what = part.at.slice(0, depth).join(".") || "the file";
    refuse(
      "OAH_SETTINGS_INVALID",
      `${place}: ${what} must be ${type === "object" ? "an object" : "a list"}.`,
    );
  };
  const missing = (put: () => string): SettingsEdit => ({ found: "missing", put, take: () => given });
  for (const [depth, key] of part.at.entries()) {
    const child = demand("object", depth).findLast(({ children }) => children![0]!.value === key);
    if (!child) {
      const leaf = part.kind === "item" ? [part.value] : part.value;
      const nested = part.at.slice(depth + 1).reduceRight<Json>((value, key) => ({ [key]: value }), leaf);
      return missing(() => add(text, node, key, nested));
    }
    node = child.children![1]!;
  }
  const valueOf = (node: Node): Json => JSON.parse(text.slice(node.offset, endOf(node)));
  if (part.kind === "item") {
    const items = demand("array", part.at.length);
    const item = items.find((node) => holds(valueOf(node), part.value)) ??
      items.find((node) => part.mark && JSON.stringify(valueOf(node)).includes(part.mark));
    if (!item) return missing(() => add(text, node, undefined, part.value));
    node = item;
  }
  const old = valueOf(node);
  const merged = part.kind === "entry" && isTable(old) && isTable(part.value)
    ? { ...old, ...part.value }
    : part.value;
  return {
    found: holds(old, part.value) ? "current" : "different",
    put: () => splice(text, node.offset, endOf(node), print(text, merged, gapBefore(text, node))),
    take: () => cut(text, node),
  };
}
