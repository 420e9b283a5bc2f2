// The tests that stand inside source files.
import type { SyntaxNode } from "@lezer/common";
import { textOf } from "../../impact/languages/syntax.ts";
import { oneLine } from "../../platform/text.ts";
import { childrenOf, isComment, isInlineTest, languageOf } from "./grammars.ts";
import { atEnd, type Layout, type Part } from "./layout.ts";

/** What a text must hold to be worth parsing. */
export function signOfTests(path: string): RegExp | undefined {
  const language = languageOf(path);
  if (language === "rs") return /#\[[^\]\n]{0,200}test|```|~~~/;
  if (language === "py") return />>>/;
  return language === "js" || language === "ts" ? /import\.meta\.vitest/ : undefined;
}

function rustLayout(top: SyntaxNode, text: string): Layout {
  const { parts, places }: Layout = atEnd(text, []);
  const addDocs = (key: string, docs: SyntaxNode[], at: number) => {
    const from = docs[0]?.from ?? at;
    // A line comment takes in the first half of a CRLF.
    const to = from + text.slice(from, docs.at(-1)?.to ?? at).trimEnd().length;
    const fit = (put: string) => docs.length > 0 ? put : `${put}\n`;
    parts.push({ key, from, to, fit, isProse: !/```|~~~/.test(text.slice(from, to)) });
  };
  const docsIn = (nodes: SyntaxNode[], mark: RegExp) =>
    nodes.filter((node) => isComment(node) && mark.test(textOf(node, text)));
  const OUTER = /^\/(\/\/(?!\/)|\*\*(?![*/]))/;
  const visit = (holder: SyntaxNode, place: string) => {
    const children = childrenOf(holder);
    const start = place ? holder.from + 1 : Number(text.startsWith("\ufeff"));
    addDocs(`${place}!`, docsIn(children, /^\/[/*]!/), start);
    let comments: SyntaxNode[] = [];
    for (const node of children) {
      if (isComment(node)) comments.push(node);
      if (!/Item$|Declaration$|^Macro/.test(node.name)) continue;
      const isMarked = node.name === "AttributeItem";
      const item = isMarked ? node.lastChild! : node;
      const docs = docsIn(comments, OUTER);
      comments = [];
      const name = item.getChild("BoundIdentifier") ??
        (item.name !== "ImplItem" && item.getChild("TypeIdentifier"));
      const key = `${place}/${item.name} ${oneLine(textOf(name || item, text).split(/[{;]/, 1)[0]!)}`;
      const isTestModule = /\/ModItem tests?$/.test(key) && textOf(item, text).includes("#[test]");
      if (isTestModule || isInlineTest(node, text)) {
        parts.push({ key: `test ${key}`, from: docs[0]?.from ?? node.from, to: node.to, place });
        continue;
      }
      addDocs(key, docs.length > 0 || !isMarked ? docs : docsIn(childrenOf(node), OUTER), node.from);
      const members = item.getChild("DeclarationList");
      if (!members) continue;
      places.set(key, { at: members.to - 1 });
      visit(members, key);
    }
  };
  visit(top, "");
  return { parts, places };
}

function docstrings(body: SyntaxNode, text: string, key: string): Part[] {
  const statements = childrenOf(body).filter((node) => !isComment(node) && node.name !== ":");
  const [first] = statements;
  if (!first) return [];
  const { from } = first;
  const indent = text.slice(text.lastIndexOf("\n", from) + 1, from).replace("\ufeff", "");
  const own: Part = first.name === "ExpressionStatement" && first.firstChild?.name === "String"
    // It may be all that the body holds, so something must stay.
    ? { key, from, to: first.to, isProse: !textOf(first, text).includes(">>>"), fit: (put) => put || '""' }
    : { key, from, to: from, isProse: true, fit: (put) => put + (indent.trim() ? "; " : `\n${indent}`) };
  const inner = statements.flatMap((statement) => {
    const node = statement.name === "DecoratedStatement" ? statement.lastChild! : statement;
    const [name, members] = [node.getChild("VariableName"), node.getChild("Body")];
    const defines = node.name.endsWith("Definition") && name && members;
    return defines ? docstrings(members, text, `${key}.${textOf(name, text)}`) : [];
  });
  return [own, ...inner];
}

/** Null where the text cannot be read. The grammars lag behind the languages, so errors within items pass. */
export function inlineLayout(path: string, top: SyntaxNode, text: string): Layout | null {
  const children = childrenOf(top);
  let last = children.findLast((node) => !isComment(node));
  while (last?.lastChild) last = last.lastChild;
  if (top.to < text.length || last?.type.isError) return null;
  if (path.endsWith(".rs")) return rustLayout(top, text);
  if (path.endsWith(".py")) return atEnd(text, docstrings(top, text, ""));
  const blocks = children.filter((node) => isInlineTest(node, text));
  return atEnd(text, blocks.map(({ from, to }) => ({ key: "", from, to, place: "" })));
}
