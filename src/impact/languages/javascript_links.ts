// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import { type PathConditions, resolveExports } from "resolve-pkg-maps";
import { memo, once } from "../../platform/memo.ts";
import {
  type Conditions,
  EDGE_KINDS,
  type Import,
  importLink,
  type Link,
  type Linker,
  type Project,
} from "./facts.ts";
import { mapped } from "./path_maps.ts";
import { folderOf, nameOf, nearest, under, upFrom } from "./paths.ts";

const TYPED = [".ts", ".tsx", ".d.ts", ".mts", ".cts"];
const PLAIN = [".js", ".jsx", ".mjs", ".cjs"];
const OTHER = [".json", ".vue", ".svelte"];
const ENDINGS = { typed: [...TYPED, ...PLAIN, ...OTHER], plain: [...PLAIN, ...TYPED, ...OTHER] };
/** TypeScript's imports name the compiled file. */
const SOURCES_OF: Record<string, string[]> = {
  js: ["ts", "tsx", "d.ts"],
  jsx: ["tsx"],
  mjs: ["mts", "d.mts"],
  cjs: ["cts", "d.cts"],
};
const MANIFESTS = ["package.json", "deno.json", "deno.jsonc"];
const IMPORT_MAPS = ["deno.json", "deno.jsonc", "import_map.json", "importmap.json"];
const TSCONFIGS = ["tsconfig.json", "jsconfig.json", "tsconfig.base.json"];
const CONDITIONS = [["source", "development", "import", "node"], ["require", "node"], ["types"], ["browser"]];
const BUILD_FOLDER = /^(\.\/)?_?(dist|lib|build|out|esm|cjs|types)(\/(esm?|cjs|types|src))?\//;
/** React Native's bundlers take `a.ios.js` for `./a`. */
const PLATFORM = /\.(ios|android|native|web)\.[jt]sx?$/;

const isRelative = (specifier: string): boolean => /^\.\.?(\/|$)/.test(specifier);

/** A tsconfig's settings, with what it extends. Each folder is relative to the top. */
interface Aliases {
  baseUrl?: string;
  paths?: Record<string, string[]>;
  pathsFolder?: string;
}

const withRest = (target: string, rest: string): string =>
  target.includes("*") ? target.replaceAll("*", () => rest) : target + rest;

function exported(exports: Conditions, subpath: string): string[] {
  return CONDITIONS.flatMap((conditions) => {
    try {
      return resolveExports(exports as PathConditions, subpath, conditions);
    } catch {
      return []; // It is not exported under these conditions.
    }
  });
}

const leavesOf = (value: Conditions | null): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(leavesOf);

function first<T>(items: Iterable<T>, find: (item: T) => string | undefined): string | undefined {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
}

/** Finds what a specifier names as Node, TypeScript, Deno and bundlers do, among the project's own files. */
class Resolver {
  constructor(private readonly project: Project, private readonly endings: string[]) {}

  resolve(folder: string, specifier: string): string | undefined {
    if (isRelative(specifier)) {
      const path = under(folder, specifier);
      return /(^|\/)\.{0,2}$/.test(specifier) ? this.#inFolder(path) : this.#module(path);
    }
    return this.#byImportMap(folder, specifier) ?? this.#byTsconfig(folder, specifier) ??
      this.#byPackage(folder, specifier);
  }

  #file(path: string): string | undefined {
    const { has } = this.project;
    const [, stem, extension] = /^(.*)\.([cm]?js|jsx)$/.exec(path) ?? [];
    const sources = extension ? SOURCES_OF[extension]!.map((each) => `${stem}.${each}`) : [];
    if (this.endings === ENDINGS.typed && sources[0] && has(sources[0])) return sources[0];
    return has(path)
      ? path
      : sources.find(has) ?? first(this.endings, (ending) => has(path + ending) ? path + ending : undefined);
  }

  #inFolder(folder: string): string | undefined {
    const { entries = [] } = this.project.offers(under(folder, "package.json"));
    return first(entries, (entry) => this.#published(folder, entry)) ?? this.#file(under(folder, "index"));
  }

  readonly #module = memo((path): string | undefined => this.#file(path) ?? this.#inFolder(path));

  /** What a package publishes is often built, and then its source stands in. */
  #published(folder: string, target: string): string | undefined {
    const source = target.replace(/(\.d)?\.[cm]?[jt]s$/, "");
    return first(
      [target, source.replace(BUILD_FOLDER, "src/"), source.replace(BUILD_FOLDER, "")],
      (each) => this.#file(under(folder, each)) ?? this.#file(under(folder, `${each}/index`)),
    );
  }

  #filesIn(folder: string, names: string[]): string[] {
    return names.map((name) => under(folder, name)).filter(this.project.has);
  }

  readonly #importMaps = memo((folder): string[] => [
    ...this.#filesIn(folder, [...IMPORT_MAPS, "package.json"]).flatMap((file) => [
      file,
      ...(this.project.offers(file).inherits ?? []).map((other) => under(folder, other)),
    ]),
    ...(folder === "" ? [] : this.#importMaps(folderOf(folder))),
  ]);

  /** The tables that apply in a folder, the most specific first. */
  readonly #importTables = memo((folder) =>
    [...new Set(this.#importMaps(folder))].flatMap((file) => {
      const { imports, scopes = {} } = this.project.offers(file);
      const home = folderOf(file);
      const scoped = Object.keys(scopes).filter((scope) => upFrom(folder).includes(under(home, scope)))
        .sort((a, b) => b.length - a.length).map((scope) => scopes[scope]!);
      return [...scoped, ...imports ? [imports] : []].map((table) => ({ home, table }));
    })
  );

  #byImportMap(folder: string, specifier: string): string | undefined {
    return first(this.#importTables(folder), ({ home, table }) => {
      const match = mapped<Conditions | null>(table, specifier);
      return match && first(leavesOf(match.target), (leaf) => {
        const target = withRest(leaf, match.rest);
        return isRelative(target) ? this.#published(home, target) : this.#byPackage(home, target);
      });
    });
  }

  readonly #knownAliases = new Map<string, Aliases>();

  #aliasesOf(file: string): Aliases {
    if (this.#knownAliases.has(file)) return this.#knownAliases.get(file)!;
    // `extends` can lead in a circle.
    this.#knownAliases.set(file, {});
    const folder = folderOf(file);
    const { inherits = [], baseUrl, paths } = this.project.offers(file);
    const parents = inherits.map((parent) =>
      first([parent, `${parent}.json`, `${parent}/tsconfig.json`], (each) => {
        const found = isRelative(each) ? under(folder, each) : this.#byPackage(folder, each);
        return found?.endsWith(".json") && this.project.has(found) ? found : undefined;
      })
    );
    const aliases = Object.assign(
      {},
      ...parents.map((parent) => parent && this.#aliasesOf(parent)),
      baseUrl !== undefined && { baseUrl: under(folder, baseUrl) },
      paths && { paths, pathsFolder: folder },
    );
    this.#knownAliases.set(file, aliases);
    return aliases;
  }

  /** The nearest tsconfig, and those beside it that it refers to. */
  readonly #aliases = memo((folder): Aliases[] => {
    const [file] = this.#filesIn(folder, TSCONFIGS);
    if (!file) return folder === "" ? [] : this.#aliases(folderOf(folder));
    const references = this.#filesIn(folder, this.project.offers(file).references ?? []);
    return [file, ...references].map((each) => this.#aliasesOf(each));
  });

  #byTsconfig(folder: string, specifier: string): string | undefined {
    return first(this.#aliases(folder), ({ baseUrl, paths, pathsFolder }) => {
      const match = paths && mapped(paths, specifier);
      const targets = match?.target.map((target) =>
        under(baseUrl ?? pathsFolder!, withRest(target, match.rest))
      );
      return first(
        [...targets ?? [], ...(baseUrl === undefined ? [] : [under(baseUrl, specifier)])],
        this.#module,
      );
    });
  }

  /** The manifests of workspace members, by name. A fixture that is called `react` is not one. */
  readonly #members = once(() => {
    const { paths, offers } = this.project;
    const manifests = paths.filter((path) =>
      [...MANIFESTS, "pnpm-workspace.yaml", "lerna.json"].includes(nameOf(path))
    );
    const globs = manifests.flatMap((file) =>
      (offers(file).workspaces ?? []).filter((glob) => !glob.startsWith("!"))
        .map((glob) => under(folderOf(file), glob))
    );
    const isMember = picomatch(globs.filter((glob) => glob && glob.length < 1000), { dot: true });
    return Map.groupBy(manifests.filter((file) => isMember(folderOf(file))), (file) => offers(file).name);
  });

  readonly #manifests = memo((folder): string[] =>
    upFrom(folder).flatMap((each) => this.#filesIn(each, MANIFESTS))
  );

  #byPackage(folder: string, specifier: string): string | undefined {
    const [, name, subpath = ""] = /^((?:@[^/]+\/)?[^/]+)(?:\/(.*))?$/.exec(specifier) ?? [];
    const { offers } = this.project;
    const manifest = name && (first(this.#manifests(folder), (file) => {
      const linked = offers(file).dependencies?.find(([alias]) => alias === name)?.[1];
      if (linked) return under(folderOf(file), `${linked}/package.json`);
      // A package may import itself by name, through its exports.
      return offers(file).name === name && offers(file).exports ? file : undefined;
    }) ?? nearest(this.#members().get(name) ?? [], `${folder}/`)[0]);
    if (!manifest) return;
    const home = folderOf(manifest);
    const { exports } = offers(manifest);
    return first(exports ? exported(exports, subpath) : [], (target) => this.#published(home, target)) ??
      (subpath ? this.#published(home, subpath) : this.#inFolder(home)) ??
      this.#module(under(home, `src/${subpath}`));
  }
}

export function linkScripts(project: Project): Linker {
  const variants = Map.groupBy(
    project.paths.filter((path) => PLATFORM.test(path)),
    (path) => path.replace(PLATFORM, ""),
  );
  const typed = new Resolver(project, ENDINGS.typed);
  const plain = new Resolver(project, ENDINGS.plain);
  // A module that exists only for each platform has the path that it would have for all.
  const shared = (path: string) => path.endsWith(".js") && variants.has(path.slice(0, -3));
  const anywhere = new Resolver(
    { ...project, has: (path) => project.has(path) || shared(path) },
    ENDINGS.plain,
  );

  function linksOf(resolver: Resolver, folder: string, each: Import): Link[] {
    // Bundlers take a loader before the path, and a query after it.
    const specifier = each.specifier.replace(/^.*!|\?.*$/gs, "");
    const to = resolver.resolve(folder, specifier);
    const { line, inComment } = each;
    if (inComment) return to ? [{ kind: "mention", verb: "takes JSDoc types from", to, line }] : [];
    const general = variants.size > 0 && (to ?? anywhere.resolve(folder, specifier));
    const others = general && variants.get(general.replace(/(\.d)?\.[jt]sx?$/, "")) || [];
    return [
      ...to ? [importLink(to, each)] : [],
      ...others.map((to): Link => ({ kind: "platform", verb: "on one platform, imports", to, line })),
    ];
  }

  return (path, { imports = [] }) => {
    const resolver = /\.([cm]?js|jsx)$/.test(path) ? plain : typed;
    return imports.flatMap((each) => linksOf(resolver, folderOf(path), each))
      .sort((a, b) => EDGE_KINDS.indexOf(a.kind) - EDGE_KINDS.indexOf(b.kind));
  };
}
