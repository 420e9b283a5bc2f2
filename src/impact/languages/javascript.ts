import jsTokens from "js-tokens";
import { blank, type Import, type Language, lineFinder, type SourceFacts } from "./facts.ts";
import { linkScripts } from "./javascript_links.ts";
import { extensionOf } from "./paths.ts";

/** Whatever could be an import. Lexing stops after the last, which in most files is near the top. */
const POSSIBLE_IMPORT = /\b(?:from|import|require)\s*(?:\(\s*)?(?:["'`]|\/[*/])/g;
const REFERENCE = /^\/\/\/\s*<reference\s+path\s*=\s*["']([^"']+)/;
/** JSDoc's `{import("x").T}` and `@import { T } from "x"`. */
const DOCUMENTED = /(?:\bimport\(|@import\b[^@"']{0,2000}?\bfrom)\s*["']([^"'\n]+)["']/g;
/** Where JSX text seems to hold one, the lexer has taken a type parameter for a tag. */
const STATEMENT = /^(?:export|import|const|function) /m;
const TRIVIA = /Comment$|^WhiteSpace$|^LineTerminatorSequence$/;
const PROSE = /Comment$|^StringLiteral$|Template|^RegularExpressionLiteral$|^JSX(Text|String)$/;

const hasJsx = (path: string): boolean => /^([cm]?js|[jt]sx)$/.test(extensionOf(path));

/** A component's scripts and front matter, with the markup around them blanked. */
function scriptOf(text: string, path: string): string {
  if (!/^(vue|svelte|astro)$/.test(extensionOf(path))) return text;
  const blocks = /(^---\n|<script\b(?:(?!<script)[^>"]|"[^"]{0,500}"){0,500}>)([^]*?)(?=\n---|<\/script>|$)/g;
  let script = "";
  for (const { 1: opening, 2: code, index } of text.matchAll(blocks)) {
    script += blank(text.slice(script.length, index + opening!.length)) + code;
  }
  return script;
}

/** Calls `see` with each token until it returns false. */
function lex(text: string, jsx: boolean, see: (type: string, value: string, at: number) => boolean): void {
  for (let at = 0; at < text.length;) {
    for (const { type, value } of jsTokens(text.slice(at), { jsx: jsx as true })) {
      const lost = type === "JSXText" ? value.search(STATEMENT) : -1;
      if (lost > 0) {
        at += lost;
        break;
      }
      if (!see(type, value, at)) return;
      at += value.length;
    }
  }
}

function read(source: string, path: string): SourceFacts {
  const text = scriptOf(source, path);
  const lineAt = lineFinder(text);
  let last = text.lastIndexOf("<reference");
  for (const { 0: match, index } of text.matchAll(POSSIBLE_IMPORT)) {
    last = Math.max(last, index + match.length);
  }
  const imports: Import[] = [];
  const add = (specifier: string, at: number, verb?: string) =>
    imports.push({ specifier, line: lineAt(at), verb });
  // The last three tokens, and how the import or export statement that they are in is worded.
  let [third, second, first, statement] = ["", "", "", ""];
  let argument: Parameters<typeof add> | null = null;
  if (last < 0) return {};
  lex(text, hasJsx(path), (type, value, at) => {
    if (TRIVIA.test(type)) {
      const reference = type === "SingleLineComment" && REFERENCE.exec(value)?.[1];
      if (reference) add(`./${reference}`, at, "refers to the types of");
      for (const { 1: specifier, index } of value.startsWith("/**") ? value.matchAll(DOCUMENTED) : []) {
        imports.push({ specifier: specifier!, line: lineAt(at + index), inComment: true });
      }
      return true;
    }
    // `import("./" + name)` names no file.
    if (argument && (value === ")" || value === ",")) add(...argument);
    argument = null;
    if (type === "StringLiteral" || type === "NoSubstitutionTemplate") {
      const specifier = value.slice(1, -1);
      if (first === "from" && statement) add(specifier, at, statement === "imports" ? undefined : statement);
      else if (first === "import" && second !== ".") add(specifier, at);
      else if (first === "(" && third !== "." && third !== "?.") {
        if (second === "import") argument = [specifier, at, "dynamically imports"];
        if (second === "require") argument = [specifier, at, "requires"];
      }
    } else if (value === "import") statement = "imports";
    else if (value === "export") statement = "re-exports";
    else if (value === "type" && first === "import") statement = "imports types from";
    else if (value === ";" || value === "(") statement = "";
    [third, second, first] = [second, first, value];
    return at < last || argument !== null;
  });
  return { imports };
}

export const javascript: Language = {
  read,
  linker: linkScripts,
  outline: async (text, path) =>
    (await import("./outlines.ts")).outlineScript(scriptOf(text, path), hasJsx(path)),
  code(source, path) {
    const text = scriptOf(source, path);
    // A component's markup uses its script's names.
    if (text !== source) return source;
    let code = "";
    lex(text, hasJsx(path), (type, value, at) => {
      code += blank(text.slice(code.length, at)) + (PROSE.test(type) ? blank(value) : value);
      return true;
    });
    return code;
  },
};
