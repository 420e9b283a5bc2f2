import type { SyntaxNode, Tree } from "@lezer/common";
import { parse } from "../../impact/languages/syntax.ts";

export type Language = "js" | "ts" | "py" | "go" | "rs" | "java";

export function languageOf(path: string): Language | undefined {
  return /\.(?:[cm]?(js|ts)x?|(py|go|rs|java))$/.exec(path)?.slice(1).find(Boolean) as Language | undefined;
}

const GRAMMARS = {
  py: () => import("@lezer/python"),
  go: () => import("@lezer/go"),
  rs: () => import("@lezer/rust"),
  java: () => import("@lezer/java"),
};

/** `path` must have a language. */
export async function readerOf(path: string): Promise<(text: string) => Tree> {
  const language = languageOf(path)!;
  const dialect = language === "js" ? "jsx" : path.endsWith("x") ? "ts jsx" : "ts";
  const parser = language === "js" || language === "ts"
    ? (await import("@lezer/javascript")).parser.configure({ dialect })
    : (await GRAMMARS[language]()).parser;
  // Not every grammar skips a byte order mark. A line end keeps the offsets, and is no indentation.
  return (text) => parse(parser, text.replace(/^\ufeff/, "\n"));
}

export function errorsIn(tree: Tree): number {
  let errors = 0;
  tree.iterate({ enter: ({ type }) => void (errors += Number(type.isError)) });
  return errors;
}

export function childrenOf(parent: SyntaxNode): SyntaxNode[] {
  const children = [];
  for (let node = parent.firstChild; node; node = node.nextSibling) children.push(node);
  return children;
}

export const isComment = (node: SyntaxNode): boolean => node.name.endsWith("Comment");

const RUST_TEST = /^#\[\s*(cfg\(\s*(all\((\s*\w+(\s*=\s*"[^"]*")?,)*\s*)?test\b|(\w+::)*(rs)?test(_case)?\b)/;

/** Whether this is a Rust item that exists only for tests, or a block of Vitest's. */
export function isInlineTest(node: SyntaxNode, text: string): boolean {
  const startOf = ({ from, to }: SyntaxNode) => text.slice(from, Math.min(to, from + 200));
  return node.name === "IfStatement"
    ? /^if\s*\(\s*import\.meta\.vitest\b/.test(startOf(node))
    : node.name === "AttributeItem" &&
      node.getChildren("Attribute").some((it) => RUST_TEST.test(startOf(it)));
}
