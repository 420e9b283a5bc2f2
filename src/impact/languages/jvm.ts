// @ts-types="@types/moo"
import moo from "moo";
import { once } from "../../platform/memo.ts";
import {
  blank,
  type Definition,
  type Import,
  importLink,
  type Language,
  lineFinder,
  type Link,
  type Linker,
  type Project,
  sightings,
  type SourceFacts,
} from "./facts.ts";
import { nearest } from "./paths.ts";

// Java and Kotlin import each other's names, so they are one language here.

const NAME = /[A-Za-z_$\xc0-\uffff][\w$\xc0-\uffff]*/;
const ANY = { match: /[^]/, lineBreaks: true };
const PLAIN = { match: /[\s\w$\xc0-\uffff]+/, lineBreaks: true };

/** Tokens of type `code` are kept; the rest is comment or string. */
const javaLexer = once(() =>
  moo.compile({
    prose: [
      { match: /\/\*[^]*?(?:\*\/|(?![^]))/, lineBreaks: true },
      { match: /"""(?:\\[^]|[^\\])*?(?:"""|\\?(?![^]))/, lineBreaks: true },
      { match: /\/\/.*|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){0,12}'/ },
    ],
    code: [{ match: /[^/"']+/, lineBreaks: true }, ANY],
  })
);

/** Kotlin's comments nest, and its strings hold code. */
const kotlinLexer = once(() => {
  const templates = { open: { match: /\$\{/, push: "main" }, code: new RegExp(`\\$${NAME.source}`) };
  return moo.states({
    main: {
      prose: [
        { match: /\/\*/, push: "comment" },
        { match: /"""/, push: "raw" },
        { match: /"/, push: "string" },
        { match: /\/\/.*|'(?:\\.|[^'\\\n]){0,12}'/ },
      ],
      open: { match: /\{/, push: "main" },
      close: { match: /\}/, pop: 1 },
      code: [{ match: /`[^`\n]*`|[^/"'`{}]+/, lineBreaks: true }, ANY],
    },
    comment: { prose: [{ match: /\/\*/, push: "comment" }, { match: /\*\//, pop: 1 }, PLAIN, ANY] },
    string: {
      ...templates,
      prose: [{ match: /["\n]/, pop: 1, lineBreaks: true }, { match: /\\.|[^"$\\\n]+/ }, ANY],
    },
    raw: { ...templates, prose: [{ match: /"{3,}/, pop: 1 }, { match: /[^"$]+/, lineBreaks: true }, ANY] },
  });
});

const isJava = (path: string): boolean => path.endsWith(".java");

function code(text: string, path: string): string {
  let kept = "";
  for (const token of (isJava(path) ? javaLexer() : kotlinLexer()).reset(text)) {
    const isTemplate = token.type !== "prose" && !isJava(path) && token.text.startsWith("$");
    kept += token.type === "prose"
      ? blank(token.text)
      : isTemplate
      ? token.text.replace("$", " ")
      : token.text;
  }
  return kept;
}

const TYPE_PARAMETERS = String.raw`<(?:[^<>{};=]|<(?:[^<>{};=]|<[^<>{};=]*>)*>)*>`;
const DECLARATION = new RegExp(
  String.raw`[{}()]|(?<![\w.:])(?:(class|interface|object|typealias|record|enum(?!\s+class))\s+|` +
    // A function or property may have type parameters and a receiver before its name.
    String
      .raw`(fun(?!\s+interface)|val|var)\b\s*(?:${TYPE_PARAMETERS}\s*)?(?:\w+(?:${TYPE_PARAMETERS})?\??\.)*)` +
    `(${NAME.source}|\`[^\`\n]+\`)`,
  "g",
);

/** Top-level definitions, and the members of types. */
function definitionsIn(code: string): Definition[] {
  const lineAt = lineFinder(code);
  const found: Definition[] = [];
  // For each open bracket, whether it and all around it are bodies of types.
  const open: boolean[] = [];
  let isInType = false;
  for (const { 0: match, 1: type, 2: member, 3: name, index } of code.matchAll(DECLARATION)) {
    const isVisible = open.at(-1) ?? true;
    if (match === "{" || match === "(") open.push(isVisible && match === "{" && isInType);
    else if (!name) open.pop();
    else if (isVisible) {
      const line = lineAt(index + match.length - 1);
      found.push({ kind: type ?? member!, name: name.replaceAll("`", ""), line, depth: open.length });
    }
    if (isVisible && (name || match === "}")) isInType = type !== undefined;
  }
  return found;
}

const HEADER = /(?<=^|;)[ \t]*(package|import)\s+(?:static\s+)?([\w$.`\xc0-\uffff]+\*?)/gm;
/** A parameter or variable in Kotlin. */
const LOCAL = /\b[a-z]\w*(?=:(?!:))|(?<=\bva[lr] )\w+\b(?![.<?])/g;
const DOTTED = new RegExp(`(?<![\\w$])${NAME.source}(?:\\.${NAME.source})*`, "g");

function read(text: string, path: string): SourceFacts {
  const lineAt = lineFinder(text);
  const imports: Import[] = [];
  let name = "";
  const body = code(text, path).replace(HEADER, (match, keyword: string, dotted: string, at: number) => {
    if (keyword === "package") name = dotted.replaceAll("`", "");
    else imports.push({ specifier: dotted.replaceAll("`", ""), line: lineAt(at) });
    return blank(match);
  });
  const names = body.matchAll(DOTTED).flatMap(({ 0: dotted, index }) => {
    const qualified = /^(?:[a-z]\w*\.)+[A-Z][\w$]*/.exec(dotted)?.[0];
    const parts = dotted.split(".");
    // In Kotlin what follows a dot may be an extension from another file.
    const simple = isJava(path)
      ? parts.slice(0, Number(body[index - 1] !== "." && /^[^a-z]|Kt$/.test(dotted)))
      : parts.filter((part, at) => at === 0 || /^[a-z]/.test(part));
    return [qualified ?? "", ...simple].map((each): [string, number] => [each, index]);
  });
  const definitions = definitionsIn(body);
  const isPrivate = isJava(path) ? [] : body.split("\n").map((line) => /^\s*private\b/.test(line));
  const declares = definitions.filter(({ depth, line }) => depth === 0 && !isPrivate[line - 1]).map((
    { name },
  ) => name);
  // A file's own definitions hide those of other files.
  const own = new Set(definitions.filter(({ kind }) => kind !== "fun").map(({ name }) => name));
  for (const [local] of isJava(path) ? [] : body.matchAll(LOCAL)) own.add(local);
  return {
    imports,
    names: sightings(text, names.filter(([each]) => !own.has(each))),
    offers: { name, declares: [...new Set(declares)] },
  };
}

function linker({ paths, offers }: Project): Linker {
  const declarers = new Map<string, string[]>();
  const packages = new Set<string | undefined>();
  const qualify = (scope: string | undefined, name: string) => scope ? `${scope}.${name}` : name;
  for (const path of paths.filter((path) => /\.(java|kts?)$/.test(path))) {
    packages.add(offers(path).name);
    // Java sees a Kotlin file's functions in a class that is named after the file.
    const facade = /([^/]+)\.kt$/.exec(path)?.[1]?.replace(/^.|$/g, (first) => first.toUpperCase() || "Kt");
    for (const name of [...offers(path).declares ?? [], ...(facade ? [facade] : [])]) {
      const qualified = qualify(offers(path).name, name);
      declarers.set(qualified, [...declarers.get(qualified) ?? [], path]);
    }
  }
  /** A nested class or a member leads to the file of the class that holds it. */
  const find = (dotted: string, from: string): string[] =>
    declarers.has(dotted)
      ? nearest(declarers.get(dotted)!, from)
      : dotted.includes(".")
      ? find(dotted.slice(0, dotted.lastIndexOf(".")), from)
      : [];

  return (path, { imports = [], names = [] }) => {
    const links: Link[] = imports.flatMap((each) =>
      find(each.specifier, path).map((to) => importLink(to, each))
    );
    const imported = new Set(imports.map(({ specifier }) => specifier.split(".").at(-1)));
    const wildcards = [
      ...new Set(imports.flatMap(({ specifier }) => specifier.endsWith(".*") ? specifier.slice(0, -2) : [])),
    ].filter((scope) => packages.has(scope));
    for (const [name, line] of names.filter(([name]) => !imported.has(name))) {
      const inScope = (scope?: string) => nearest(declarers.get(qualify(scope, name)) ?? [], path);
      const beside = inScope(offers(path).name);
      const verb = `uses ${name} from`;
      for (const to of beside) links.push({ kind: "package", verb, to, line });
      if (beside.length > 0) continue;
      const others = name.includes(".") ? inScope() : wildcards.flatMap(inScope);
      for (const to of others) links.push(importLink(to, { line, verb }));
    }
    return links;
  };
}

export const jvm: Language = {
  read,
  linker,
  code,
  outline: async (text, path) =>
    isJava(path) ? (await import("./outlines.ts")).outlineJava(text) : definitionsIn(code(text, path)),
};
