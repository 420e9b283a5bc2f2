import { parser } from "@lezer/go";
import { memo, once } from "../../platform/memo.ts";
import {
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
import { folderOf, nameOf, nearest, under } from "./paths.ts";
import { codeOf, type Definers, outlineOf, parse, textOf } from "./syntax.ts";

const DEFINERS: Definers = {
  FunctionDecl: ["function", "DefName"],
  MethodDecl: ["method", "FieldName"],
  TypeSpec: ["type", "DefName"],
  VarSpec: ["variable", "DefName"],
  ConstSpec: ["variable", "DefName"],
};

/** A method, and whatever follows a dot, is written `.Name`. */
function read(text: string): SourceFacts {
  const tree = parse(parser, text);
  const lineAt = lineFinder(text);
  const imports: Import[] = [];
  const names: [string, number][] = [];
  tree.iterate({
    enter(node) {
      if (node.name === "String" && node.matchContext(["ImportSpec"])) {
        imports.push({ specifier: textOf(node, text).slice(1, -1), line: lineAt(node.from) });
      } else if (node.matchContext(["SelectorExpr"]) && node.name === "FieldName") {
        names.push([`.${textOf(node, text)}`, node.from]);
      } else if (node.name === "VariableName" || node.name === "TypeName") {
        const isQualified = node.name === "TypeName" && node.matchContext(["QualifiedType"]);
        names.push([(isQualified ? "." : "") + textOf(node, text), node.from]);
      }
    },
  });
  const clause = tree.topNode.getChild("PackageClause")?.getChild("DefName");
  if (!clause) return { skipped: "it does not parse as Go" };
  const declares = outlineOf(tree, text, DEFINERS).map(({ kind, name }) =>
    kind === "method" ? `.${name}` : name
  );
  return { imports, names: sightings(text, names), offers: { name: textOf(clause, text), declares } };
}

const MAX_NAMESAKES = 3;

function linker({ paths, offers }: Project): Linker {
  const packages = Map.groupBy(paths.filter((path) => path.endsWith(".go")), folderOf);
  const modules = once(() =>
    Map.groupBy(paths.filter((path) => nameOf(path) === "go.mod"), (path) => offers(path).name)
  );
  const declarers = memo((folder) =>
    Map.groupBy(
      (packages.get(folder) ?? []).flatMap((file) =>
        (offers(file).declares ?? []).map((name) => ({ name, file }))
      ),
      ({ name }) => name,
    )
  );

  function folderFor(specifier: string, from: string): string | undefined {
    for (let module = specifier; module !== ""; module = folderOf(module)) {
      const [manifest] = nearest(modules().get(module) ?? [], from);
      if (manifest) return under(folderOf(manifest), specifier.slice(module.length));
    }
  }

  return (path, { imports = [], names = [] }) => {
    const links: Link[] = [];
    for (const each of imports) {
      const folder = folderFor(each.specifier, path);
      // A file of `package main` beside a library is a script that the build ignores.
      const files = (packages.get(folder!) ?? []).filter((file) =>
        !file.endsWith("_test.go") && offers(file).name !== "main"
      );
      for (const file of files) links.push(importLink(file, { ...each, verb: "imports the package of" }));
    }
    const own = offers(path);
    const declared = new Set(own.declares);
    for (const [name, line] of names) {
      if (!name.startsWith(".") && declared.has(name)) continue;
      const found = declarers(folderOf(path)).get(name) ?? [];
      // A method that many types have, such as String, says nothing of which one is used.
      if (name.startsWith(".") && found.length > MAX_NAMESAKES) continue;
      for (const { file } of found) {
        if (offers(file).name !== own.name || (file.endsWith("_test.go") && !path.endsWith("_test.go"))) {
          continue;
        }
        links.push({ kind: "package", verb: `uses ${name} from`, to: file, line });
      }
    }
    return links;
  };
}

export const go: Language = {
  read,
  linker,
  outline: (text) => outlineOf(parse(parser, text), text, DEFINERS),
  code: (text) => codeOf(parse(parser, text), text),
};
