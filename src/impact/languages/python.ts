import { parser } from "@lezer/python";
import { memo, once } from "../../platform/memo.ts";
import {
  type Import,
  importLink,
  type Language,
  lineFinder,
  type Linker,
  type Project,
  type SourceFacts,
} from "./facts.ts";
import { folderOf, nameOf, nearest, under, upFrom } from "./paths.ts";
import { codeOf, type Definers, outlineOf, parse, textOf } from "./syntax.ts";

/** Parsing stops after the last of these, which in most files is near the top. */
const POSSIBLE_IMPORT =
  /(?:^|[:;])[ \t]*(?:from[ \t\\\n]*[\w.\x80-\uffff]+[ \t\\\n]*)?import\b[ \t]*(?:\([^)]*\)?)?(?:\\\n|.)*|\b(?:import_module|__import__)\([^)]*\)?/gm;
const DYNAMIC = /^(?:importlib\.)?(?:import_module|__import__)\(\s*["']([\w.]+)["']\s*[,)]/;
const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "manage.py"];
const DEFINERS: Definers = {
  ClassDefinition: ["class", "VariableName"],
  FunctionDefinition: ["function", "VariableName"],
  AssignStatement: ["name", "VariableName"],
};

/** `from a import b` gives `a:b`, since only linking can tell whether b is a module. */
function specifiersIn(statement: string): string[] {
  const [, from, list = ""] =
    /^(?:from\b(.*?))?\bimport\b(.*)/s.exec(statement.replace(/#.*|[\\()]/g, " ")) ?? [];
  const names = list.split(",").map((item) => item.replace(/\sas\s[^]*|\s/g, "")).filter(Boolean);
  const module = from?.replace(/\s/g, "");
  return module === undefined ? names : names.map((name) => `${module}:${name}`);
}

function read(text: string): SourceFacts {
  let end = 0;
  for (const { 0: match, index } of text.matchAll(POSSIBLE_IMPORT)) end = index + match.length;
  const lineAt = lineFinder(text);
  const imports: Import[] = [];
  // A string that is cut short is still a string to the parser.
  parse(parser, `${text.slice(0, end)}\n`).iterate({
    enter(node) {
      if (node.name === "ImportStatement") {
        const line = lineAt(node.from);
        for (const specifier of specifiersIn(textOf(node, text))) imports.push({ specifier, line });
      }
      const specifier = node.name === "CallExpression" && DYNAMIC.exec(textOf(node, text))?.[1];
      if (specifier) imports.push({ specifier, line: lineAt(node.from), verb: "dynamically imports" });
    },
  });
  return { imports };
}

function linker({ paths, has }: Project): Linker {
  const isPackage = (folder: string) => has(under(folder, "__init__.py"));
  const moduleAt = (path: string) =>
    [under(path, "__init__.py"), `${path}.py`, under(path, "__init__.pyi"), `${path}.pyi`].find(has);
  /** What installing the repository's projects would put on the module path. */
  const installed = once(() => {
    const projects = paths.filter((path) => PROJECT_FILES.includes(nameOf(path))).map(folderOf);
    const packages = paths.filter((path) => nameOf(path) === "__init__.py").map((path) =>
      folderOf(folderOf(path))
    );
    return [...new Set([...projects.flatMap((folder) => [folder, under(folder, "src")]), ...packages])]
      .filter((root) =>
        !isPackage(root) && !/(^|\/)(tests?|fixtures|testdata|examples?|_?vendor)(\/|$)/.test(root)
      );
  });
  const rootsOf = memo((folder) =>
    upFrom(folder).filter((each) => each === "" || !isPackage(each)).flatMap((
      each,
    ) => [each, under(each, "src")])
  );
  const elsewhere = memo((module) => installed().flatMap((root) => moduleAt(under(root, module)) ?? []));

  function find(path: string, dotted: string): string | undefined {
    const dots = /^\.*/.exec(dotted)![0].length;
    const module = dotted.slice(dots).replaceAll(".", "/");
    if (dots > 0) return moduleAt(under(folderOf(path), "../".repeat(dots - 1) + module));
    const found = rootsOf(folderOf(path)).map((root) => moduleAt(under(root, module)));
    return found.find((file) => file && file !== path) ?? nearest(elsewhere(module), path)[0];
  }

  return (path, { imports = [] }) =>
    imports.flatMap((each) => {
      const [module = "", name] = each.specifier.split(":");
      const inner = name && find(path, module.endsWith(".") ? module + name : `${module}.${name}`);
      const to = inner || find(path, module);
      return to ? [importLink(to, each)] : [];
    });
}

export const python: Language = {
  read,
  linker,
  outline: (text) => outlineOf(parse(parser, text), text, DEFINERS),
  code: (text) => codeOf(parse(parser, text), text),
};
