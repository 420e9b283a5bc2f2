import type { SyntaxNode } from "@lezer/common";
import { type Definition, lineFinder } from "./facts.ts";
import { type Definers, outlineOf, parse, textOf } from "./syntax.ts";

// The map reads these two languages with lexers, which are faster. An outline needs the grammar.

const SCRIPT: Definers = {
  FunctionDeclaration: ["function", "VariableDefinition"],
  AmbientFunctionDeclaration: ["function", "VariableDefinition"],
  ClassDeclaration: ["class", "VariableDefinition"],
  ClassExpression: ["class", "VariableDefinition"],
  NamespaceDeclaration: ["module", "VariableDefinition"],
  VariableDeclaration: ["variable", "VariableDefinition"],
  InterfaceDeclaration: ["interface", "TypeDefinition"],
  TypeAliasDeclaration: ["type", "TypeDefinition"],
  EnumDeclaration: ["enum", "TypeDefinition"],
  MethodDeclaration: ["method", "PropertyDefinition|PrivatePropertyDefinition"],
  MethodType: ["method", "PropertyDefinition"],
  PropertyDeclaration: ["field", "PropertyDefinition|PrivatePropertyDefinition"],
};

const JAVA: Definers = {
  ClassDeclaration: ["class", "Definition"],
  InterfaceDeclaration: ["interface", "Definition"],
  AnnotationTypeDeclaration: ["interface", "Identifier"],
  EnumDeclaration: ["enum", "Definition"],
  RecordDeclaration: ["record", "Definition"],
  ConstructorDeclaration: ["constructor", "Definition"],
  MethodDeclaration: ["method", "Definition"],
  VariableDeclarator: ["field", "Definition"],
};

const ASSIGNED = /^(?:module\.)?(exports)$|^(?:(?:module\.)?exports|[\w$]+\.prototype)\.([\w$]+)$/;

/** What a statement defines without declaring it: CommonJS, prototypes, `export default {}`, `export const { a }`. */
function undeclared(statement: SyntaxNode, text: string, lineAt: (offset: number) => number): Definition[] {
  const define = (kind: string, node: SyntaxNode, depth: number, name = textOf(node, text)): Definition => (
    { kind, name, line: lineAt(node.from), depth }
  );
  const withMembers = (kind: string, name: string, holder: SyntaxNode) => [
    define(kind, holder, 0, name),
    ...(holder.getChild("ObjectExpression")?.getChildren("Property") ?? [])
      .flatMap((property) => property.getChildren("PropertyDefinition")).map((each) =>
        define("field", each, 1)
      ),
  ];
  const assignment = statement.getChild("AssignmentExpression");
  const [place, whole, member] = (assignment && ASSIGNED.exec(textOf(assignment.firstChild!, text))) ?? [];
  if (place) {
    return withMembers(place.includes(".prototype.") ? "method" : "export", whole ?? member!, assignment!);
  }
  if (statement.name !== "ExportDeclaration") return [];
  const keyword = statement.getChild("default");
  if (keyword && !keyword.nextSibling?.getChild("VariableDefinition")) {
    return withMembers("export", "default", statement);
  }
  const pattern = statement.getChild("VariableDeclaration")?.getChild("ObjectPattern");
  return (pattern?.getChildren("PatternProperty") ?? []).flatMap((each) =>
    each.getChildren("VariableDefinition")
  )
    .map((each) => define("variable", each, 0));
}

export async function outlineScript(text: string, hasJsx: boolean): Promise<Definition[]> {
  const { parser } = await import("@lezer/javascript");
  const tree = parse(parser.configure({ dialect: hasJsx ? "ts jsx" : "ts" }), text);
  const lineAt = lineFinder(text);
  const assigned = tree.topNode.getChildren("Statement").flatMap((each) => undeclared(each, text, lineAt));
  return [...assigned, ...outlineOf(tree, text, SCRIPT)].sort((a, b) => a.line - b.line);
}

export async function outlineJava(text: string): Promise<Definition[]> {
  return outlineOf(parse((await import("@lezer/java")).parser, text), text, JAVA);
}
