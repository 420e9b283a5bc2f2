import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { refuse } from "../errors.ts";
import { parseJson } from "../schema.ts";
import { linesOf } from "../text.ts";
import {
  type EntryPart,
  holds,
  isTable,
  type ItemPart,
  type Json,
  type Layout,
  lineEndOf,
  type SettingsEdit,
  splice,
  USUAL_LAYOUT,
} from "./part.ts";

// The text is spliced, never parsed and printed again, so that the user's layout and numbers stay as written.

const endOf = ({ offset, length }: Node): number => offset + length;
/** A value together with its key, if it has one. */
const memberOf = (node: Node): Node => node.parent?.type === "property" ? node.parent : node;

const indentAt = (text: string, at: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", at) + 1, at))![0];

const lineStart = (text: string, at: number): number => text.lastIndexOf("\n", at - 1) + 1;

interface Style extends Layout {
  indent: string;
  /** Objects take several lines also where one would do. */
  isOpen: boolean;
}

const styleOf = (text: string, layout: Layout, isOpen: boolean): Style => ({
  ...layout,
  indent: /\n([ \t]+)\S/.exec(text)?.[1] ?? layout.indent ?? "  ",
  lineEnd: lineEndOf(text),
  isOpen,
});

/** A node of `source` as a formatter prints it. `beside` is how much else is on its line. */
function layOut(source: string, node: Node, style: Style, margin: string, beside: number): string {
  const { type, children = [] } = node;
  if (type === "property") {
    const key = `${layOut(source, children[0]!, style, margin, 0)}: `;
    return key + layOut(source, children[1]!, style, margin, beside + key.length);
  }
  if (type !== "object" && type !== "array") return source.slice(node.offset, endOf(node));
  const [open, close] = type === "object" ? "{}" : "[]";
  if (children.length === 0) return `${open}${close}`;
  const pad = type === "object" && style.isPadded ? " " : "";
  const items = children.map((child) => layOut(source, child, style, margin + style.indent, 1));
  const flat = `${open}${pad}${items.join(", ")}${pad}${close}`;
  const fits = !flat.includes("\n") &&
    margin.replaceAll("\t", "    ").length + beside + flat.length <= style.width;
  if (fits && !(type === "object" && style.isOpen)) return flat;
  const gap = style.lineEnd + margin + style.indent;
  return `${open}${gap}${items.join(`,${gap}`)}${style.lineEnd}${margin}${close}`;
}

/** `gap` is the white space before the value: it says whether to use several lines, and how far in. */
function print(text: string, value: Json, gap: string, layout: Layout, beside: number): string {
  const source = JSON.stringify(value);
  if (isCompact(text) && !gap.includes("\n")) return source;
  const style = styleOf(text, layout, gap.includes("\n"));
  return gap.includes("\n")
    ? layOut(source, parseTree(source)!, style, gap.split("\n").at(-1)!, beside)
    : layOut(source, parseTree(source)!, { ...style, width: Infinity }, "", 0);
}

/** As no formatter leaves it. */
const isCompact = (text: string): boolean => !/":\s/.test(text);

function gapBefore(text: string, node: Node): string {
  const before = text.slice(0, memberOf(node).offset);
  return before.slice(before.trimEnd().length);
}

function add(text: string, parent: Node, key: string | undefined, value: Json, layout: Layout): string {
  const name = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const member = (gap: string) => gap + name + print(text, value, gap, layout, name.length);
  const last = parent.children!.at(-1);
  if (last) {
    const gap = gapBefore(text, last) || (isCompact(text) ? "" : " ");
    return splice(text, endOf(last), endOf(last), `,${member(gap)}`);
  }
  const margin = lineEndOf(text) + indentAt(text, memberOf(parent).offset);
  const { indent } = styleOf(text, layout, true);
  return splice(text, parent.offset + 1, endOf(parent) - 1, member(margin + indent) + margin);
}

/** A short line may hold containers on the way to `at`. Once that has outgrown it, a formatter would break it up. */
function breakUp(before: string, text: string, at: readonly string[], layout: Layout): string {
  const isShort = (line: string) => line.length <= layout.width;
  if (isCompact(before)) return text;
  const [was, now] = [parseTree(before)!, parseTree(text)!];
  for (let depth = 0; depth <= at.length; depth++) {
    const [old, node] = [was, now].map((root) => findNodeAtLocation(root, at.slice(0, depth)));
    if (!old?.children?.length || !node) break;
    const start = lineStart(before, old.offset);
    if (before.slice(old.offset, endOf(old)).includes("\n")) continue;
    if (!isShort(before.slice(start, endOf(old)))) break;
    const line = text.slice(start, endOf(node) + Number(text[endOf(node)] === ","));
    if (!line.includes("\n") && isShort(line)) break;
    const margin = indentAt(text, node.offset);
    const printed = layOut(text, node, styleOf(before, layout, true), margin, layout.width);
    return splice(text, node.offset, endOf(node), printed);
  }
  return text;
}

/** On one line where the project names no indent, since formatters differ only in that. */
function newFile(value: Json, lineEnd: string, layout: Layout): string {
  const source = JSON.stringify(value);
  return layOut(source, parseTree(source)!, styleOf(lineEnd, layout, layout.indent !== null), "", 0) +
    lineEnd;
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
  const { layout = USUAL_LAYOUT } = part;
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
  const missing = (key: string | undefined, value: Json): SettingsEdit => ({
    found: "missing",
    put: () =>
      given.trim()
        ? breakUp(text, add(text, node, key, value, layout), part.at, layout)
        : newFile({ [key!]: value }, lineEndOf(given), layout),
    take: () => given,
  });
  for (const [depth, key] of part.at.entries()) {
    const child = demand("object", depth).findLast(({ children }) => children![0]!.value === key);
    if (!child) {
      const leaf = part.kind === "item" ? [part.value] : part.value;
      const nested = part.at.slice(depth + 1).reduceRight<Json>((value, key) => ({ [key]: value }), leaf);
      return missing(key, nested);
    }
    node = child.children![1]!;
  }
  const valueOf = (node: Node): Json => JSON.parse(text.slice(node.offset, endOf(node)));
  if (part.kind === "item") {
    const items = demand("array", part.at.length);
    const item = items.find((node) => holds(valueOf(node), part.value)) ??
      items.find((node) => part.mark && JSON.stringify(valueOf(node)).includes(part.mark));
    if (!item) return missing(undefined, part.value);
    node = item;
  }
  const old = valueOf(node);
  const merged = part.kind === "entry" && isTable(old) && isTable(part.value)
    ? { ...old, ...part.value }
    : part.value;
  return {
    found: holds(old, part.value) ? "current" : "different",
    put: () =>
      splice(
        text,
        node.offset,
        endOf(node),
        print(text, merged, gapBefore(text, node), layout, node.offset - memberOf(node).offset),
      ),
    take: () => cut(text, node),
  };
}
