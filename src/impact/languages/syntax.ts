import type { Parser, SyntaxNode, Tree } from "@lezer/common";
import { blank, type Definition, lineFinder } from "./facts.ts";

// What every Lezer grammar is asked in the same way.

/** Recovering from errors is slow, so of a longer text that has any only this much is parsed. */
const MAX_RECOVERED = 200_000;
/** And only for so long, since some errors cost a thousand times as much as others. */
export const RECOVERY_MS = 1000;

type Grammar = Parser & { configure(options: { strict: true }): Parser };

function recovered(parser: Parser, text: string): Tree {
  const parsing = parser.startParse(text);
  const deadline = performance.now() + RECOVERY_MS;
  for (let steps = 1;; steps++) {
    const tree = parsing.advance();
    if (tree) return tree;
    const isLate = steps % 16 === 0 && performance.now() > deadline;
    if (isLate && parsing.stoppedAt === null) parsing.stopAt(parsing.parsedPos);
  }
}

/** A text without errors is always parsed whole, however busy the machine is. */
export function parse(parser: Grammar, text: string): Tree {
  const first = text.length > MAX_RECOVERED ? null : recovered(parser, text);
  if (first?.length === text.length) return first;
  try {
    return parser.configure({ strict: true }).parse(text);
  } catch {
    return first ?? recovered(parser, text.slice(0, MAX_RECOVERED));
  }
}

export const textOf = (node: { from: number; to: number }, text: string): string =>
  text.slice(node.from, node.to);

/** The text with comments and strings blanked. What a format string computes stays. */
export function codeOf(tree: Tree, text: string): string {
  let code = "";
  const skip = (from: number, to: number) =>
    code += text.slice(code.length, from) + blank(text.slice(from, to));
  tree.iterate({
    enter({ name, from, to, node }) {
      if (!/Comment$|^(Raw|Format)?String$|^(Char|Rune)$/.test(name) || from < code.length) return;
      let start = from;
      for (const inner of node.getChildren("FormatReplacement")) {
        skip(start, inner.from);
        start = inner.to;
      }
      skip(start, to);
      return false;
    },
  });
  return code + text.slice(code.length);
}

/** For each kind of node that defines something: what to call it, and the type of the child that names it. */
export type Definers = Record<string, [kind: string, nameNode: string]>;

const HAS_MEMBERS = /^(class|interface|enum|record|trait|impl|module)$/;
/** Bodies of code, whose definitions are local. */
const LOCAL = /^(Block|ArrowFunction|FunctionExpression|ForStatement)$/;

export function outlineOf(tree: Tree, text: string, definers: Definers): Definition[] {
  const lineAt = lineFinder(text);
  const found: Definition[] = [];
  const visit = (parent: SyntaxNode, depth: number, isHolder: boolean) => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (!Object.hasOwn(definers, node.name)) {
        if (isHolder || !LOCAL.test(node.name)) visit(node, depth, false);
        continue;
      }
      const [kind, nameNode] = definers[node.name]!;
      const names = nameNode.split("|").flatMap((type) => node!.getChildren(type));
      const add = (name: string, at: number) => found.push({ kind, name, line: lineAt(at), depth });
      if (kind === "impl") add(textOf(node, text).split(/\{|\bwhere\b/)[0]!.slice(4).trim(), node.from);
      else {for (const name of kind === "variable" ? names : names.slice(0, 1)) {
          add(textOf(name, text), name.from);
        }}
      if (HAS_MEMBERS.test(kind)) visit(node, depth + 1, true);
    }
  };
  visit(tree.topNode, 0, false);
  return found;
}
