import type { Definition } from "../facts.ts";
import { type Definers, outlineOf, parse } from "./syntax.ts";

// The map reads these two languages with lexers, which are faster. An outline needs the grammar.

const SCRIPT: Definers = {
  FunctionDeclaration: ["function", "VariableDefinition"],
  AmbientFunctionDeclaration: ["function", "VariableDefinition"],
  ClassDeclaration: ["class", "VariableDefinition"],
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

export async function outlineScript(text: string, hasJsx: boolean): Promise<Definition[]> {
  const { parser } = await import("@lezer/javascript");
  return outlineOf(parse(parser.configure({ dialect: hasJsx ? "ts jsx" : "ts" }), text), text, SCRIPT);
}

export async function outlineJava(text: string): Promise<Definition[]> {
  return outlineOf(parse((await import("@lezer/java")).parser, text), text, JAVA);
}
