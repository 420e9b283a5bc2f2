import { parse } from "smol-toml";
import { parseJsonc } from "../platform/schema.ts";
import type { Conditions, Offers, SourceFacts } from "./languages/facts.ts";

// Settings files decide what an import means. They may hold anything, so each value is checked as it is taken.

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const table = (value: unknown): Record<string, unknown> => isTable(value) ? value : {};
const texts = (...values: unknown[]): string[] => values.flat().filter((each) => typeof each === "string");
const each = (list: unknown, key: string): string[] => texts([list].flat().map((item) => table(item)[key]));

function mapValues<T>(value: unknown, convert: (inner: unknown) => T): Record<string, T> | undefined {
  if (isTable(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, convert(inner)]));
  }
}

function readJson(text: string): SourceFacts {
  const json = table(parseJsonc(text));
  const options = table(json.compilerOptions);
  const dependencies = Object.entries({ ...table(json.dependencies), ...table(json.devDependencies) });
  const offers: Offers = {
    name: texts(json.name)[0],
    entries: texts(json.source, json.main, json.module, json.types),
    workspaces: texts(
      json.workspaces,
      table(json.workspaces).packages,
      json.workspace,
      table(json.workspace).members,
      json.packages,
    ),
    exports: json.exports as Conditions,
    imports: mapValues(json.imports, (target) => target as Conditions),
    scopes: mapValues(json.scopes, (scope) => mapValues(scope, (target) => texts(target)[0] ?? "") ?? {}),
    inherits: texts(json.extends, json.importMap),
    references: each(json.references, "path"),
    baseUrl: texts(options.baseUrl)[0],
    paths: mapValues(options.paths, texts),
    dependencies: dependencies.flatMap(([alias, version]) => {
      const folder = /^(?:file|link):(.+)/.exec(texts(version)[0] ?? "")?.[1];
      return folder ? [[alias, folder]] : [];
    }),
  };
  const scripts = Object.entries({ ...table(json.scripts), ...table(json.tasks) });
  return {
    offers,
    scripts: scripts.map(([name, script]) => [name, texts(script, table(script).command).join()]),
  };
}

/** `entries` starts with the library, and `declares` holds its name where it has one of its own. */
function readCargo(text: string): SourceFacts {
  const cargo = parse(text);
  const dependencies = [cargo, ...Object.values(table(cargo.target))].flatMap((section) =>
    ["dependencies", "dev-dependencies", "build-dependencies"].flatMap((key) =>
      Object.entries(table(table(section)[key]))
    )
  );
  const offers: Offers = {
    name: each(cargo.package, "name")[0],
    declares: each(cargo.lib, "name"),
    entries: [
      each(cargo.lib, "path")[0] ?? "src/lib.rs",
      ...["bin", "test", "example", "bench"].flatMap((kind) => each(cargo[kind], "path")),
    ],
    dependencies: dependencies.map(([alias, source]) => [alias, each(source, "package")[0] ?? alias]),
  };
  return { offers };
}

const readGoModule = (text: string): SourceFacts => ({
  offers: { name: /^[ \t]*module\s+"?([^\s"]+)/m.exec(text)?.[1] },
});

function readPnpmWorkspace(text: string): SourceFacts {
  const list = /^packages:([^]*?)(?=^\w|$(?![^]))/m.exec(text.replace(/#.*/g, ""))?.[1] ?? "";
  return {
    offers: { workspaces: list.split(/^[ \t]*-\s|[\s,"'[\]]+/m).filter((glob) => glob && glob !== "-") },
  };
}

export const MANIFEST_READERS = {
  json: readJson,
  cargo: readCargo,
  gomod: readGoModule,
  pnpm: readPnpmWorkspace,
};
