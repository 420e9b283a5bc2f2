import { parser } from "@lezer/rust";
import { memo } from "../../platform/memo.ts";
import {
  type Import,
  importLink,
  type Language,
  lineFinder,
  type Linker,
  type Offers,
  type Project,
  type SourceFacts,
} from "./facts.ts";
import { folderOf, nameOf, nearest, stemOf, under } from "./paths.ts";
import { codeOf, type Definers, outlineOf, parse } from "./syntax.ts";

const DEFINERS: Definers = {
  FunctionItem: ["function", "BoundIdentifier"],
  StructItem: ["struct", "TypeIdentifier"],
  UnionItem: ["struct", "TypeIdentifier"],
  EnumItem: ["enum", "TypeIdentifier"],
  TraitItem: ["trait", "TypeIdentifier"],
  TypeItem: ["type", "TypeIdentifier"],
  ImplItem: ["impl", "TypeIdentifier"],
  ModItem: ["module", "BoundIdentifier"],
  ConstItem: ["constant", "BoundIdentifier"],
  StaticItem: ["constant", "BoundIdentifier"],
  MacroDefinition: ["macro", "Identifier"],
};
/** Matched against the code, not the tree, because to the grammar a macro's items are only tokens. */
const ITEM =
  /#\[\s*(?<attribute>path)\s*=|\bmod\s+(?:r#)?(?<module>\w+)\s*(?<body>[;{])|\b(?:use|extern\s+crate)\s+(?!\s)(?<tree>(?:(?!\b(?:use|extern)\s)[\w\s:{},*#$])+);|(?<![\w:])(?<path>\w+(?:::(?:r#)?\w+)+)|[{}]/g;
/** Each name below a prefix repeats it, so deep nesting would fill the memory. */
const MAX_PREFIX = 200;
const DECLARES = "declares the module";
const TARGET = /^(src\/main|build|(src\/bin|tests|examples|benches)\/[^/]+(\/main)?)\.rs$/;

/** `a::{b, c::{self, d}}` gives `a::b`, `a::c` and `a::c::d`. */
function pathsIn(tree: string): string[] {
  const prefixes = [""];
  const paths: string[] = [];
  for (const [, part, mark] of `${tree.replace(/\sas\s+\w+|r#|[\s$]/g, "")},`.matchAll(/([^{},]*)([{},])/g)) {
    if (mark === "{") prefixes.push((prefixes.at(-1)! + part).slice(0, MAX_PREFIX));
    else if (part) paths.push((prefixes.at(-1)! + part).replace(/::self$/, ""));
    if (mark === "}") prefixes.pop();
  }
  return paths;
}

/** A specifier is `inline modules|path`, since a path means something else inside `mod tests { }`. */
function read(text: string): SourceFacts {
  const lineAt = lineFinder(text);
  const imports = new Map<string, Import>();
  const modules: NonNullable<Offers["modules"]> = [];
  /** For each open brace, the inline modules that it is in. */
  const open: string[] = [];
  const within = (module?: string) => [open.at(-1), module].filter(Boolean).join("::");
  let file: string | null = null;
  for (const { 0: match, groups, index } of codeOf(parse(parser, text), text).matchAll(ITEM)) {
    const { attribute, module, body, tree, path } = groups!;
    const add = (path: string, verb?: string) => {
      const specifier = `${within()}|${path}`;
      if (!imports.has(specifier)) imports.set(specifier, { specifier, line: lineAt(index), verb });
    };
    if (attribute) file = /^[^"]*"([^"]*)"/.exec(text.slice(index, index + 500))?.[1] ?? null;
    if (body === ";") {
      modules.push([within(module), file]);
      add(`self::${module}`, DECLARES);
    }
    if (module) file = null;
    if (body === "{" || match === "{") open.push(within(module).slice(0, MAX_PREFIX));
    if (match === "}") open.pop();
    for (const each of tree ? pathsIn(tree) : []) add(each);
    if (path) add(path.replaceAll("r#", ""), "uses");
  }
  return { imports: [...imports.values()], offers: { modules } };
}

interface Crate {
  /** Each module that has a file, as `a::b`; the root is "". Several files may stand under different `cfg`s. */
  files: Map<string, string[]>;
  /** The libraries that its code can name. */
  externs: Map<string, Crate>;
}

interface Place {
  crate: Crate;
  module: string[];
}

type Holders = (name: string) => Place | undefined;

function linker({ paths, has, offers }: Project): Linker {
  const places = new Map<string, Place>();
  const entered = new Map<Crate, Set<string>>();
  const moduleNames = new Set<string>();

  function enter(crate: Crate, file: string, module: string[], ownsFolder: boolean): Crate {
    crate.files.set(module.join("::"), [...new Set(crate.files.get(module.join("::"))).add(file)]);
    moduleNames.add(module.at(-1) ?? "");
    const seen = entered.get(crate) ?? new Set();
    // `#[path]` can lead in a circle.
    if (seen.has(file) || (places.has(file) && module.length > 8)) return crate;
    entered.set(crate, seen.add(file));
    if (!places.has(file)) places.set(file, { crate, module });
    const folder = ownsFolder ? folderOf(file) : under(folderOf(file), stemOf(file));
    for (const [child, written] of offers(file).modules ?? []) {
      const path = under(folder, child.replaceAll("::", "/"));
      const base = child.includes("::") ? folderOf(path) : folderOf(file);
      const found = (written ? [under(base, written)] : [`${path}.rs`, `${path}/mod.rs`]).find(has);
      if (found) {
        enter(
          crate,
          found,
          [...module, ...child.split("::")],
          written !== null || nameOf(found) === "mod.rs",
        );
      }
    }
    return crate;
  }

  const crateAt = (root: string, externs: Crate["externs"]) =>
    enter({ files: new Map(), externs }, root, [], true);
  const packages = paths.filter((path) => nameOf(path) === "Cargo.toml").map((manifest) => {
    const { entries: [library = "", ...targets] = [], ...rest } = offers(manifest);
    const [folder, externs] = [folderOf(manifest), new Map<string, Crate>()];
    const root = under(folder, library);
    return {
      ...rest,
      manifest,
      folder,
      targets,
      externs,
      library: has(root) ? crateAt(root, externs) : null,
    };
  });
  const sources = paths.filter((path) => path.endsWith(".rs"));
  for (const { name, dependencies = [], manifest, folder, targets, externs } of packages) {
    for (const [alias, source] of [...dependencies, [name ?? "", name]]) {
      const named = packages.filter((each) => each.library && each.name === source);
      const [chosen] = nearest(named.map((each) => each.manifest), manifest);
      const found = named.find((each) => each.manifest === chosen);
      // A library may have a name of its own, unless the dependant renames it.
      const spelt = (alias === source && found?.declares?.[0]) || alias!;
      if (found) externs.set(spelt.replaceAll("-", "_"), found.library!);
    }
    const prefix = folder && `${folder}/`;
    const usual = sources.filter((path) => path.startsWith(prefix) && TARGET.test(path.slice(prefix.length)));
    for (const root of [...targets.map((target) => under(folder, target)).filter(has), ...usual]) {
      if (!places.has(root) && nameOf(root) !== "mod.rs") crateAt(root, externs);
    }
  }
  // Without Cargo, any file that is no module is a crate of its own.
  const isRoot = (path: string) => Number(/(^|\/)(lib|main)\.rs$/.test(path));
  for (const path of sources.toSorted((a, b) => isRoot(b) - isRoot(a))) {
    if (!places.has(path)) crateAt(path, new Map());
  }

  const holds = ({ crate, module }: Place, name: string) => crate.files.has([...module, name].join("::"));

  /** For the name of a module, where it is, if one of `uses` brings it into scope at `here`. */
  function holdersAt(here: Place, uses: string[]): Holders {
    const parentOf = memo((use) => follow(here, use.slice(0, use.lastIndexOf("::"))));
    const holderOf = memo((name) =>
      uses.values().filter((use) => use.endsWith(`::${name}`) || use.endsWith("::*")).map(parentOf)
        .find((place) => place && holds(place, name))
    );
    return (name) => moduleNames.has(name) ? holderOf(name) : undefined;
  }

  /** Where a path leads, item and all. */
  function follow({ crate, module }: Place, written: string, holderOf?: Holders): Place | undefined {
    const [head = "", ...rest] = written.replace(/^::/, "").split("::");
    const isLocal = !written.startsWith("::");
    if (head === "crate") module = [];
    else if (head === "super" || (isLocal && holds({ crate, module }, head))) rest.unshift(head);
    else if (crate.externs.has(head)) [crate, module] = [crate.externs.get(head)!, []];
    else if (head !== "self") {
      const holder = isLocal ? holderOf?.(head) : undefined;
      return holder && { crate: holder.crate, module: [...holder.module, head, ...rest] };
    }
    for (const segment of rest) module = segment === "super" ? module.slice(0, -1) : [...module, segment];
    return { crate, module };
  }

  function filesOf({ crate, module }: Place): string[] {
    return crate.files.get(module.join("::")) ?? filesOf({ crate, module: module.slice(0, -1) });
  }

  return (path, { imports = [] }) => {
    const { crate, module } = places.get(path)!;
    const uses = Map.groupBy(imports.filter(({ verb }) => !verb), ({ specifier }) => specifier.split("|")[0]);
    const placeOf = (inline: string) => ({
      crate,
      module: [...module, ...inline.split("::").filter(Boolean)],
    });
    const holdersIn = memo((inline) =>
      holdersAt(placeOf(inline), uses.get(inline)?.map(({ specifier }) => specifier.split("|")[1]!) ?? [])
    );
    // A file's first link to another gives the reason, and a use says more than a declaration.
    const isDeclaration = ({ verb }: Import) => Number(verb === DECLARES);
    return imports.toSorted((a, b) => isDeclaration(a) - isDeclaration(b)).flatMap((each) => {
      const [inline = "", written = ""] = each.specifier.split("|");
      const place = follow(placeOf(inline), written, holdersIn(inline));
      return place ? filesOf(place).map((to) => importLink(to, each)) : [];
    });
  };
}

export const rust: Language = {
  read,
  linker,
  outline: (text) => outlineOf(parse(parser, text), text, DEFINERS),
  code: (text) => codeOf(parse(parser, text), text),
};
